//! Keeps the committed page and contract in step with the code.

use std::path::Path;
use std::{env, fs, io};

use similar::TextDiff;

/// Compares a file with what it should hold, or writes it under `KEYSCHEMA_UPDATE=1`.
///
/// An error says what is wrong, in whole lines.
pub(super) fn compare_or_update(path: &Path, wanted: &str) -> Result<(), String> {
    let name = path.display();

    let found = read(path);
    if found
        .as_ref()
        .is_ok_and(|found| found.trim_end() == wanted.trim_end())
    {
        return Ok(());
    }

    if env::var_os("KEYSCHEMA_UPDATE").is_some_and(|value| value == "1") {
        return write(path, wanted).map_err(|error| format!("cannot write {name}: {error}\n"));
    }

    let problem = match found {
        Ok(found) => {
            let diff = TextDiff::from_lines(found.as_str(), wanted);
            let diff = diff
                .unified_diff()
                .header("on disk", "from the code")
                .to_string();
            format!("{name} is out of date:\n{diff}")
        }
        Err(error) => format!("cannot read {name}: {error}"),
    };
    Err(format!(
        "{problem}\nTo write it, run this test with KEYSCHEMA_UPDATE=1.\n"
    ))
}

/// An editor or a checkout may have added a byte order mark, or changed the line ends.
fn read(path: &Path) -> io::Result<String> {
    let text = fs::read_to_string(path)?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(path, text)
}
