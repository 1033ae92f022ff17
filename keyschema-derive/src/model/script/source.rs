//! A script's Lua, from the attribute or from a file.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::syntax::scripts::Source;

const MAX_FILE_BYTES: u64 = 4 << 20;

#[derive(Default)]
pub(crate) struct Lua {
    pub(crate) text: String,
    /// Where it was read from, for the compiler to watch.
    pub(crate) file: Option<PathBuf>,
}

impl Lua {
    pub(super) fn load(source: &Source) -> Result<Self, String> {
        match source {
            Source::Inline(literal) => Ok(Self::new(&literal.value(), None)),
            Source::File(literal) => Self::from_file(&literal.value()),
        }
    }

    fn new(text: &str, file: Option<PathBuf>) -> Self {
        // A checkout with other line ends must give the same SHA.
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        Self { text, file }
    }

    fn from_file(relative_path: &str) -> Result<Self, String> {
        let crate_root = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
        let path = Path::new(&crate_root).join(relative_path);

        match read(&path) {
            Ok(text) => Ok(Self::new(&text, Some(path))),
            Err(error) => Err(format!(
                "cannot read {relative_path:?}: {error}; the path is relative to the crate's \
                 Cargo.toml, and the file must be UTF-8"
            )),
        }
    }

    /// The name by which EVALSHA knows it.
    pub(crate) fn sha(&self) -> String {
        sha1_smol::Sha1::from(&self.text).digest().to_string()
    }
}

fn read(path: &Path) -> io::Result<String> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(io::Error::other("it is over the limit of 4 MiB"));
    }

    fs::read_to_string(path)
}
