//! Newtypes with a pattern, for text that could otherwise give another struct's key.

use std::sync::LazyLock;

use keyschema_core::{Pattern, Shape};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spelling {
    Token,
    Mail,
    /// It takes all that the others do.
    Segment,
}

static SHAPES: LazyLock<[Shape; 3]> = LazyLock::new(|| {
    let shape = |spelling: Spelling| {
        Shape::Pattern(Pattern::parse(spelling.pattern()).expect("it is a pattern"))
    };
    Spelling::ALL.map(shape)
});

impl Spelling {
    /// The narrowest first.
    pub const ALL: [Self; 3] = [Self::Token, Self::Mail, Self::Segment];

    pub fn type_name(self) -> &'static str {
        match self {
            Self::Token => "Token",
            Self::Mail => "Mail",
            Self::Segment => "Segment",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Token => "Only letters and digits",
            Self::Mail => "ASCII with an `@` and no colon",
            Self::Segment => "ASCII with no colon",
        }
    }

    pub fn pattern(self) -> &'static str {
        match self {
            Self::Token => "[0-9A-Za-z]+",
            Self::Mail => "[!-9;-?A-z|~]+@[!-9;-z|~]+",
            Self::Segment => "[!-9;-z|~]+",
        }
    }

    pub fn shape(self) -> Shape {
        SHAPES[self as usize]
    }
}
