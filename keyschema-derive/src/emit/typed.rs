//! The types of typed keys and groups. Each wraps the plain `Key` or `SameSlot`.

use proc_macro2::TokenStream;
use quote::quote;

use crate::model::{Group, Key, Stored};

/// What the accessor of `key` gives.
pub(super) fn key_type(key: &Key) -> TokenStream {
    let Some(Stored { key_type, values }) = &key.stored else {
        return quote!(__keyschema::Key);
    };

    let mut types = Vec::new();
    for value in values {
        types.push(value.with_lifetime("static"));
    }
    quote!(__keyschema::#key_type<#(#types),*>)
}

/// Makes that out of a `Key`.
pub(super) fn of_key(key: &Key, plain: TokenStream) -> TokenStream {
    match &key.stored {
        Some(Stored { key_type, .. }) => quote!(__keyschema::#key_type::__declared(#plain)),
        None => plain,
    }
}

/// The same, inside a `Result`.
pub(super) fn of_result(key: &Key, result: TokenStream) -> TokenStream {
    match &key.stored {
        Some(Stored { key_type, .. }) => quote!(#result.map(__keyschema::#key_type::__declared)),
        None => result,
    }
}

/// Makes a `Key` out of what the accessor gives.
pub(super) fn to_key(key: &Key, typed: TokenStream) -> TokenStream {
    match key.stored {
        Some(_) => quote!(<__keyschema::Key as __keyschema::From<_>>::from(#typed)),
        None => typed,
    }
}

/// What the accessor of `group` gives.
pub(super) fn group_type(group: &Group, keys: &[Key]) -> TokenStream {
    if !group.is_typed {
        return quote!(__keyschema::SameSlot);
    }

    let mut members = Vec::new();
    for call in &group.calls {
        members.push(key_type(&keys[call.key]));
    }
    quote!(__keyschema::TypedGroup<(#(#members,)*)>)
}

/// Makes that out of a `SameSlot`.
pub(super) fn of_same_slot(group: &Group, plain: TokenStream) -> TokenStream {
    if group.is_typed {
        quote!(__keyschema::TypedGroup::__declared(#plain))
    } else {
        plain
    }
}
