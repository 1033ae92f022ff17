//! Generated files pass the vectors of their contracts.

use std::fs;

use keyschema::catalog;
use keyschema_tests::layouts::*;
use serde_json::{Value, json};

use crate::calls::{Call, assert_all_agree, assert_refusals};

fn calls_of(contract: &Value) -> Vec<Call> {
    let mut calls = Vec::new();

    for schema in contract["schemas"].as_array().unwrap() {
        for entry in schema["keys"].as_array().unwrap() {
            for vector in entry["vectors"].as_array().unwrap() {
                let mut call = Call::of_entry(schema, entry, |field| {
                    vector["values"][&field.path].as_str().unwrap().to_owned()
                });
                call.expected = match &vector["refused"] {
                    Value::Null => json!([[vector["key"], vector["slot"]]]),
                    refusal => refusal.clone(),
                };
                calls.push(call);
            }
        }
    }
    calls
}

fn golden(name: &str) -> String {
    fs::read_to_string(format!("golden/{name}.json")).unwrap()
}

#[test]
#[ignore = "needs Go, mypy and tsc"]
fn those_of_the_golden_contracts_and_of_real_layouts() {
    let real = catalog![
        Asynq,
        AsynqServer,
        AsynqGlobal,
        Bull,
        SpringLimiter,
        RedissonLock,
        RedissonWaiters
    ];
    let mut contract: Value = serde_json::from_str(&real.to_json()).unwrap();
    contract["version"] = json!(2);

    for name in ["shop", "awkward", "adopted", "typed"] {
        let other: Value = serde_json::from_str(&golden(name)).unwrap();
        let schemas = contract["schemas"].as_array_mut().unwrap();
        schemas.extend_from_slice(other["schemas"].as_array().unwrap());
    }

    let calls = calls_of(&contract);
    assert_refusals(
        &calls,
        &["empty", "brace", "pattern", "ambiguous", "collision"],
    );
    assert_all_agree(&contract.to_string(), &calls);
}

#[test]
#[ignore = "needs Go, mypy and tsc"]
fn those_of_the_first_released_contract() {
    let contract = golden("released-v1");
    let calls = calls_of(&serde_json::from_str(&contract).unwrap());

    assert!(calls.len() > 20);
    assert_all_agree(&contract, &calls);
}
