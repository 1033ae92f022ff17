//! The value types of a typed key.

use keyschema_core::RedisType;
use proc_macro2::Ident;
use syn::{DeriveInput, Type};

use crate::errors::Errors;
use crate::names;
use crate::syntax::key_type::KeyType;
use crate::value_type::ValueType;

/// The longest tuple that the runtime can read.
pub(super) const MAX_TYPED_MEMBERS: usize = 16;

pub(crate) struct Stored {
    /// The runtime's type of such a key, as `HashKey`.
    pub(crate) key_type: Ident,
    /// For a hash, that of its fields and then that of its values. Otherwise there is one.
    pub(crate) values: Vec<ValueType>,
}

impl Stored {
    /// Gives `None` for an entry that names no value types, or has a mistake in them.
    pub(super) fn new(
        declared: &KeyType,
        redis_type: RedisType,
        owner: &DeriveInput,
        errors: &mut Errors,
    ) -> Option<Self> {
        let types = declared.values.as_ref()?;

        let (key_type, example) = match redis_type {
            RedisType::String => ("StringKey", "string<i64>"),
            RedisType::Hash => ("HashKey", "hash<String, u32>"),
            RedisType::List => ("ListKey", "list<u64>"),
            RedisType::Set => ("SetKey", "set<String>"),
            RedisType::Zset => ("ZsetKey", "zset<String>"),
            RedisType::Channel => ("ChannelKey", "channel<String>"),
            _ => {
                errors.add(&declared.name, &takes_no_types(redis_type));
                return None;
            }
        };

        let (count, expected) = match redis_type {
            RedisType::Hash => (2, "two types, of its fields and of its values"),
            RedisType::Zset => (1, "one type, of its members and not of their scores"),
            _ => (1, "one type, of what it holds"),
        };
        if types.len() != count {
            let message = format!("a `{redis_type}` takes {expected}, as in `{example}`");
            errors.add(&declared.name, &message);
            return None;
        }

        let errors_before = errors.count();
        let mut values = Vec::new();
        for ty in types {
            values.push(value_type(ty, owner, errors));
        }

        (errors.count() == errors_before).then(|| Self {
            key_type: names::derived(key_type),
            values,
        })
    }

    /// The value types as a person would write them.
    pub(crate) fn written(&self) -> Vec<String> {
        let mut written = Vec::new();
        for value in &self.values {
            written.push(names::source(&value.tokens));
        }
        written
    }
}

fn takes_no_types(redis_type: RedisType) -> String {
    let (command, other_way) = match redis_type {
        RedisType::Json => (
            "JSON.GET",
            "; for JSON in a plain string, write `string<Json<T>>`",
        ),
        _ => ("XADD", ""),
    };
    format!(
        "a `{redis_type}` has no typed commands, so it takes no value type; write `{redis_type}` \
         alone, and use `key.command::<Reply>(\"{command}\")`{other_way}"
    )
}

fn value_type(declared: &Type, owner: &DeriveInput, errors: &mut Errors) -> ValueType {
    let ty = ValueType::new(declared, &owner.ident);

    if ty.references > 0 {
        let message = "a reply owns its value, so this cannot be a reference; write `String` or \
                       `Vec<u8>`, and commands still take a `&str` or a `&[u8]`";
        errors.add(declared, message);
    } else if ty.is_generic(&owner.generics) {
        let message = "a key holds one concrete type, which the contract can name; write such a \
                       type, and not a parameter of the struct";
        errors.add(declared, message);
    }
    ty
}
