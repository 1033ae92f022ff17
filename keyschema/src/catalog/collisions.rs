//! Whether templates of different structs can give one key.

use std::mem;

use keyschema_core::{Entry, Overlap, RedisType, Template, literal_len};

use super::description::{Description, PrefixSource};

/// More would only bury the first.
const MAX_REPORTED: usize = 20;

/// An entry, with its place in the catalog.
struct Listed {
    schema: usize,
    /// How messages call it, and any of its earlier names.
    name: String,
    earlier: String,
    entry: &'static Entry,
    /// Its struct's retired names, if it is the first entry there.
    retired: &'static [Entry],
    takes_any_prefix: bool,
    template: Template<'static>,
}

/// A sentence for each pair that collides.
pub(super) fn between(schemas: &[&Description]) -> Vec<String> {
    let entries = list(schemas);

    let mut found = Vec::new();
    for listed in &entries {
        for other in &entries {
            if other.schema == listed.schema {
                continue;
            }

            // A prefix that is passed in may be just the one that the other struct has.
            let may_share_prefix = listed.takes_any_prefix || other.takes_any_prefix;
            let [ours, theirs] = [listed, other].map(|each| {
                if may_share_prefix {
                    each.template.with_prefix("")
                } else {
                    each.template
                }
            });

            for retired in listed.retired.iter().filter(|_| !other.is_channel()) {
                let retired = Template::flat(retired.after).with_prefix(ours.prefix);
                let label = format!("a retired name of `{}`", schemas[listed.schema].name);
                found.extend(other.reading_of(retired, &label, theirs));
            }
            if other.is_channel() != listed.is_channel() {
                continue;
            }

            // Each pair comes up twice, and names of one kind need comparing only once.
            let is_first_time = other.schema < listed.schema;
            if is_first_time {
                let overlap = theirs.overlap(ours);
                found.extend(sentence(&overlap, &other.name, &listed.name));
            }

            for old in listed.earlier_names(ours.prefix) {
                // `_was()` and `adopt` would take the other struct's key for an old one.
                let overlap = old.overlap(theirs);
                found.extend(sentence(&overlap, &other.name, &listed.earlier));

                // Both structs would adopt the same stored key.
                for others_old in other.earlier_names(theirs.prefix).filter(|_| is_first_time) {
                    let overlap = old.overlap(others_old);
                    found.extend(sentence(&overlap, &other.earlier, &listed.earlier));
                }
            }

            if found.len() >= MAX_REPORTED {
                return found;
            }
        }
    }
    found
}

fn list(schemas: &[&Description]) -> Vec<Listed> {
    // One prefix for all changes nothing, and a test may not have set it up, so it is not asked for.
    let mut addresses = Vec::new();
    for schema in schemas {
        match schema.prefix {
            Some(PrefixSource::Function(function)) => addresses.push(Some(function as usize)),
            Some(PrefixSource::Argument) => {}
            None => addresses.push(None),
        }
    }
    let prefixes_differ = addresses.windows(2).any(|pair| pair[0] != pair[1]);

    let mut entries = Vec::new();
    for (index, schema) in schemas.iter().enumerate() {
        let prefix = match schema.prefix {
            Some(PrefixSource::Function(function)) if prefixes_differ => function().as_str(),
            _ => "",
        };

        let mut retired = schema.layout.retired;
        for entry in schema.layout.entries {
            let name = format!("`{}::{}`", schema.name, entry.name);
            entries.push(Listed {
                schema: index,
                earlier: format!("an earlier name of {name}"),
                name,
                entry,
                retired: mem::take(&mut retired),
                takes_any_prefix: matches!(schema.prefix, Some(PrefixSource::Argument)),
                template: schema.layout.template(entry).with_prefix(prefix),
            });
        }
    }
    entries
}

impl Listed {
    /// Channels have a namespace of their own.
    fn is_channel(&self) -> bool {
        matches!(self.entry.redis_type, Some(RedisType::Channel))
    }

    /// A sentence if one of its names would take abandoned keys. A more exact name never had them.
    fn reading_of(
        &self,
        retired: Template<'static>,
        label: &str,
        current: Template<'static>,
    ) -> Option<String> {
        let earlier = self
            .earlier_names(current.prefix)
            .map(|old| (old, &self.earlier));
        let names = [(current, &self.name)].into_iter().chain(earlier);

        names
            .filter(|(name, _)| exactness(*name) <= exactness(retired))
            .find_map(|(name, called)| sentence(&retired.overlap(name), label, called))
    }

    fn earlier_names(&self, prefix: &'static str) -> impl Iterator<Item = Template<'static>> {
        let template = move |old: &Entry| Template::flat(old.after).with_prefix(old.prefix(prefix));
        self.entry.was.iter().map(template)
    }
}

fn exactness(template: Template<'static>) -> usize {
    literal_len(&Vec::from_iter(template.pieces()))
}

fn sentence(overlap: &Overlap, first: &str, second: &str) -> Option<String> {
    match overlap {
        Overlap::None => None,
        Overlap::Found(key) => Some(format!(
            "{first} and {second} can both give the key `{}`",
            key.as_str().escape_debug()
        )),
        Overlap::Unknown => Some(format!(
            "{first} and {second} are too alike to prove that they never give one key"
        )),
    }
}
