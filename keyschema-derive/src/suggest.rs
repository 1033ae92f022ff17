//! What a misspelled name was meant to be.

/// A longer list of valid names would bury the message.
const MAX_LISTED: usize = 12;

/// "unknown `what` `name`", and then the nearest valid name, or else all of them.
pub(crate) fn unknown(what: &str, name: &str, valid: &[&str]) -> String {
    let problem = format!("unknown {what} `{name}`");
    if let Some(near) = nearest(name, valid) {
        return format!("{problem}; did you mean `{near}`?");
    }

    match valid {
        [only] => format!("{problem}; expected `{only}`"),
        _ if valid.is_empty() || valid.len() > MAX_LISTED => problem,
        _ => format!("{problem}; expected one of `{}`", valid.join("`, `")),
    }
}

/// The valid name that `name` is likely a slip for.
pub(crate) fn nearest<'a>(name: &str, valid: &[&'a str]) -> Option<&'a str> {
    let name = name.to_lowercase();
    let most_edits = name.len().max(3) / 3;

    let mut nearest = None;
    let mut edits_to_beat = most_edits + 1;
    for candidate in valid {
        if candidate.len().abs_diff(name.len()) > most_edits {
            continue;
        }

        let edits = edit_distance(name.as_bytes(), candidate.to_lowercase().as_bytes());
        if edits < edits_to_beat {
            nearest = Some(*candidate);
            edits_to_beat = edits;
        }
    }
    nearest
}

/// Swapping two neighbours is one edit. A library for this would be one more crate in every
/// user's build.
pub(crate) fn edit_distance(a: &[u8], b: &[u8]) -> usize {
    // A row holds the distances from one prefix of `a` to every prefix of `b`.
    let mut before_last: Vec<usize> = Vec::new();
    let mut last = Vec::new();
    for len in 0..b.len() + 1 {
        last.push(len);
    }

    for i in 0..a.len() {
        let mut row = Vec::new();
        row.push(i + 1);

        for j in 0..b.len() {
            let replace = last[j] + usize::from(a[i] != b[j]);
            let insert = row[j] + 1;
            let delete = last[j + 1] + 1;
            let mut best = replace.min(insert).min(delete);

            let is_swap = i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j];
            if is_swap {
                best = best.min(before_last[j - 1] + 1);
            }
            row.push(best);
        }

        before_last = last;
        last = row;
    }
    last[b.len()]
}
