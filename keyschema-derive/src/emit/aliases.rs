//! Type aliases for what only the compiler can work out. Each is defined when first asked for.

use std::cell::RefCell;

use proc_macro2::{Ident, TokenStream};

use crate::names;
use crate::push::Push as _;

pub(super) struct Aliases {
    /// Keeps the aliases of two structs in one module apart.
    stem: String,
    defined: RefCell<Vec<Alias>>,
}

struct Alias {
    meaning: String,
    name: Ident,
    place: Place,
    definition: TokenStream,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    /// In the anonymous constant.
    Inner,
    /// Beside the struct, where the parsed enum is.
    Outer,
}

impl Aliases {
    pub(super) fn new(handle: &Ident) -> Self {
        Self {
            stem: format!("__{handle}"),
            defined: RefCell::default(),
        }
    }

    /// The name of the alias with this meaning. `define` gets that name, the first time only.
    pub(super) fn get(
        &self,
        meaning: String,
        place: Place,
        define: &dyn Fn(&Ident) -> TokenStream,
    ) -> Ident {
        let mut defined = self.defined.borrow_mut();
        if let Some(alias) = defined.iter().find(|alias| alias.meaning == meaning) {
            return alias.name.clone();
        }

        let name = names::derived(&format!("{}{}", self.stem, defined.len()));
        defined.push(Alias {
            meaning,
            name: name.clone(),
            place,
            definition: define(&name),
        });
        name
    }

    pub(super) fn inner(&self) -> TokenStream {
        self.definitions(Place::Inner)
    }

    pub(super) fn outer(&self) -> TokenStream {
        self.definitions(Place::Outer)
    }

    fn definitions(&self, place: Place) -> TokenStream {
        let mut definitions = TokenStream::new();
        for alias in self.defined.borrow().iter() {
            if alias.place == place {
                definitions.push(alias.definition.clone());
            }
        }
        definitions
    }
}
