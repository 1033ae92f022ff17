//! A script may use only what it is given: its KEYS and ARGV, and the server's globals.

use super::findings::Findings;
use crate::lua::environment;
use crate::lua::header::LIBRARY;
use crate::lua::report::printable;
use crate::lua::value::Table;
use crate::suggest::nearest;

/// Checks that the script is given `table[index]`. If so, gives the index counted from zero.
pub(in crate::lua) fn check_index(
    findings: &mut Findings<'_>,
    table: Table,
    index: f64,
    line: usize,
) -> Option<usize> {
    let declared = findings.context.declared;
    let count = declared.count(table);
    let (name, cure) = match table {
        Table::Keys => ("KEYS", "add the key to `keys = [..]`"),
        Table::Argv => ("ARGV", "add a parameter for it, which may be an `Option`"),
    };

    let reason = if index < 1.0 {
        format!("Lua counts from one; the first is `{name}[1]`")
    } else if index.fract() != 0.0 {
        "its indexes are whole numbers".to_owned()
    } else if index > count as f64 && findings.position.may_never_run {
        return None;
    } else if index > count as f64 && !declared.has_more(table) {
        format!("the script is given {count} in {name}; {cure}")
    } else {
        return Some(index as usize - 1);
    };

    findings.report(
        line,
        format!("`{name}[{index}]` is always nil, since {reason}"),
    );
    None
}

pub(in crate::lua) fn report_global_read(findings: &mut Findings<'_>, name: &str, line: usize) {
    if findings.position.is_protected {
        return findings.mark_partial();
    }

    let cure = match nearest(name, &environment::globals()) {
        Some(global) => format!("did you mean `{global}`?"),
        None => "correct the name, or declare it with `local` before this line".to_owned(),
    };
    report_global(
        findings,
        name,
        line,
        &format!("so the script fails where it reads it; {cure}"),
    );
}

pub(in crate::lua) fn report_global_write(findings: &mut Findings<'_>, name: &str, line: usize) {
    report_global(
        findings,
        name,
        line,
        "and a script may set no global, so it fails here; write `local` where it is first set",
    );
}

pub(in crate::lua) fn report_library_write(findings: &mut Findings<'_>, name: &str, line: usize) {
    let message =
        format!("`{name}` is read-only in a script, so this fails; keep the value in a `local`");
    findings.report(line, message);
}

/// One `local` cures every use.
fn report_global(findings: &mut Findings<'_>, name: &str, line: usize, rest: &str) {
    let suspicion = findings.suspect(
        line,
        format!("`{}` is no local variable, {rest}", printable(name)),
    );
    findings.confirm(suspicion.identified_by(format!("global {name}")));
}

pub(in crate::lua) fn report_missing_function(
    findings: &mut Findings<'_>,
    library: &str,
    name: &str,
    line: usize,
) {
    if findings.position.is_protected {
        return findings.mark_partial();
    }

    let cure = match (library, name) {
        ("redis", "register_function") => return findings.report(line, LIBRARY.to_owned()),
        ("table", "unpack") => "write `unpack`",
        ("table", "pack") => "write `{ ... }`",
        _ => "correct the name, or write the function in the script",
    };

    let name = printable(name);
    findings.report(
        line,
        format!("`{library}.{name}` is not in the server's Lua 5.1, so this call fails; {cure}"),
    );
}
