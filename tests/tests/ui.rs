//! The compile errors. `TRYBUILD=overwrite` rewrites the snapshots.

#[test]
fn compile_errors() {
    trybuild::TestCases::new().compile_fail("ui/*/*.rs");
}
