//! The files that each language is generated from.

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Language {
    Go,
    Python,
    #[value(name = "typescript")]
    TypeScript,
}

impl Language {
    pub fn template(self) -> &'static str {
        match self {
            Self::Go => include_str!("languages/template.go.j2"),
            Self::Python => include_str!("languages/template.py.j2"),
            Self::TypeScript => include_str!("languages/template.ts.j2"),
        }
    }

    pub fn runtime(self) -> &'static str {
        match self {
            Self::Go => include_str!("languages/runtime.go"),
            Self::Python => include_str!("languages/runtime.py"),
            Self::TypeScript => include_str!("languages/runtime.ts"),
        }
    }
}
