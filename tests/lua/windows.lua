-- Saved with a BOM and CRLF.

return redis.call("LLEN", KEYS[1])
