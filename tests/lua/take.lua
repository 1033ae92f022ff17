#!lua flags=allow-oom
return take(KEYS[1], ARGV[1])
