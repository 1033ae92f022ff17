//! Tells a word from a value by its spelling alone.

/// With fewer digits, it could be part of a longer token.
const MIN_DIGEST_DIGITS: usize = 16;

/// Up to this length, any letters pass for a word or an abbreviation.
const SHORT: usize = 6;
/// Past this, letters must be as easy to say as real words are.
const LONG: usize = 14;
const MAX_LETTERS: usize = 32;

/// What a run of letters and digits is.
#[derive(Clone, Copy, PartialEq)]
pub enum Run {
    Word,
    /// Letters that are hard to say, as a random token's are. Only many keys make it a word.
    Doubtful,
    /// A number or a digest: a value with a clear end.
    Number,
    /// Any other value. It may go on after a `-`, `_`, `+` or `/`.
    Token,
}

impl Run {
    pub fn of(text: &str) -> Self {
        let bytes = text.as_bytes();
        let is_digest = bytes.len() >= MIN_DIGEST_DIGITS && bytes.iter().all(u8::is_ascii_hexdigit);
        if is_digest || bytes.iter().all(u8::is_ascii_digit) {
            return Self::Number;
        }

        // A short commit hash, say.
        if bytes.len() > SHORT
            && bytes.iter().all(u8::is_ascii_hexdigit)
            && bytes.iter().any(u8::is_ascii_digit)
        {
            return Self::Token;
        }

        // As in `oauth2`, `sha256`, `2fa` and `i18n`.
        let letters = text.trim_end_matches(|character: char| character.is_ascii_digit());
        let has_short_number = text.len() - letters.len() <= 2 || letters == "sha";
        let has_inner_digit = letters.contains(char::is_numeric);
        let is_abbreviation = text.len() <= 4 && !text.contains(char::is_uppercase);

        if !has_short_number || (has_inner_digit && !is_abbreviation) || letters.len() > MAX_LETTERS
        {
            Self::Token
        } else if !letters.is_ascii() {
            Self::Word
        } else {
            Self::of_letters(letters.as_bytes())
        }
    }

    fn of_letters(letters: &[u8]) -> Self {
        let has_mixed_case = letters[1..].iter().any(u8::is_ascii_uppercase)
            && letters.iter().any(u8::is_ascii_lowercase);

        if has_mixed_case && is_camel_case(letters) {
            Self::Word
        } else if has_mixed_case {
            Self::Token
        } else if letters.len() <= SHORT || is_easy_to_say(letters) {
            Self::Word
        } else if letters.len() <= LONG {
            Self::Doubtful
        } else {
            Self::Token
        }
    }
}

/// Random letters change their case far more often than `userProfile` or `HTTPCache` do.
fn is_camel_case(letters: &[u8]) -> bool {
    let capitals = letters.split(u8::is_ascii_lowercase).map(<[u8]>::len);
    let humps = capitals.clone().filter(|&len| len > 0).count();
    let acronyms = capitals.filter(|&len| len > 1).count();

    // Nobody says the `HTTP`.
    let leading = letters
        .iter()
        .take_while(|letter| letter.is_ascii_uppercase());
    let spoken = &letters[leading.count().saturating_sub(1)..];
    let small = spoken.iter().filter(|letter| letter.is_ascii_lowercase());

    let is_calm = letters.len() >= 4 * humps && acronyms <= 1 && 2 * small.count() > spoken.len();
    is_calm && is_easy_to_say(spoken)
}

fn is_easy_to_say(letters: &[u8]) -> bool {
    let is_among = |set: &[u8], letter: &u8| set.contains(&letter.to_ascii_lowercase());
    let is_vowel = |letter: &u8| is_among(b"aeiouy", letter);

    let vowels = letters.iter().filter(|letter| is_vowel(letter)).count();
    let rare = letters
        .iter()
        .filter(|letter| is_among(b"jqxz", letter))
        .count();
    let consonants_in_a_row = letters.split(is_vowel).map(<[u8]>::len).max().unwrap_or(0);

    4 * vowels >= letters.len() && rare <= 1 && consonants_in_a_row <= 4
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_of_real_keys_are_words() {
        for word in [
            "cfg",
            "notifications",
            "userProfile",
            "HTTPCache",
            "SESSION",
            "oauth2",
            "sha256",
            "i18n",
            "v2",
            "größe",
            "emailnotifications",
            "celeryev",
        ] {
            assert!(Run::of(word) == Run::Word, "{word}");
        }
    }

    #[test]
    fn hardly_any_random_token_is_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut token = |len| (0..len).map(|_| rng.alphanumeric()).collect::<String>();

        let words = (0..10_000)
            .filter(|_| Run::of(&token(16)) == Run::Word)
            .count();
        assert!(words < 10, "{words}");
    }
}
