//! Keys that are missing, or spelt in two ways.

use serde_json::{Value, json};

use super::{GIVEN, assert_claims, assert_refused, claims, skipped};
use crate::support::{answer, items, number, refusal};

#[test]
fn a_missing_key_is_no_risk() {
    for keys in [
        ["a", "NULL", "b"],
        ["a", "#N/A", "b"],
        ["a", "\\N", "b"],
        ["\"a\"", "NA", "\"NA\""],
        ["7", "NA", "9"],
        ["a", "\"\"\"\"", "b"],
    ] {
        let table = format!("fleet,claims,years\n{},1,2\n{},5,1\n{},0,3\n", keys[0], keys[1], keys[2]);
        let reply = answer(&format!("{GIVEN}&by=fleet&invalid=skip"), table);
        assert_eq!(skipped(&reply), json!([[3, "key"]]), "{keys:?}");
    }
    assert_claims("", "fleet,claims,years\n\"Smith, J\",1,2\nNA,5,1\n", &[("Smith, J", 1.0), ("NA", 5.0)]);
}

#[test]
fn two_spellings_are_refused_joined_or_parted() {
    for (first, second) in [("North", "NORTH"), ("Åberg", "åberg"), ("12", "12.0")] {
        let table = format!("fleet,claims,years\n{first},1,2\nz,7,1\n{second},4,3\n");
        assert_refused("", &table, &[&format!("`{first}` on line 2"), &format!("`{second}` on line 4")]);
        assert_claims("&keys=loose", &table, &[(first, 5.0), ("z", 7.0)]);
        assert_claims("&keys=exact", &table, &[(first, 1.0), ("z", 7.0), (second, 4.0)]);
    }
    assert_eq!(claims("", "fleet,claims,years\n007,1,2\n7,1,2\n1.1,1,2\n1.10,1,2\n").len(), 4);
}

#[test]
fn a_parent_has_one_spelling() {
    let table = "region,fleet,claims,years\nNorth,a,1,2\nNORTH,b,4,3\nSouth,A,2,9\n";
    assert_eq!(refusal(&format!("{GIVEN}&by=region,fleet"), table)["errors"][0]["pointer"], "/keys");
    let reply = answer(&format!("{GIVEN}&by=region,fleet&keys=loose"), table);
    let keys: Value = items(&reply["groups"]).iter().map(|group| group["key"].clone()).collect();
    assert_eq!(keys, json!([["North", "a"], ["North", "b"], ["South", "A"]]));
}

#[test]
fn a_key_that_a_spreadsheet_rounded_joins_no_risks() {
    let table = "fleet,claims,years\nA,1,2\n1.23457E+11,1,2\n1.23457E+11,3,5\n";
    assert_refused("", table, &["line 3", "rounded"]);
    assert_claims("&keys=exact", table, &[("A", 1.0), ("1.23457E+11", 4.0)]);
}

#[test]
fn a_character_that_cannot_be_seen_makes_no_second_risk() {
    for twin in ["\u{200B}A B", "A\u{A0}B"] {
        assert_refused(
            "",
            &format!("fleet,claims,years\nA B,1,2\n{twin},3,5\n"),
            &["differ only in spelling"],
        );
    }
}

#[test]
fn a_key_is_known_again_after_others_that_came_in_order() {
    let table = |keys: &str| format!("fleet,claims,years\n{}", keys.replace(' ', ",1,2\n"));
    assert_claims("", &table("8 9 10 11 9 "), &[("8", 1.0), ("9", 2.0), ("10", 1.0), ("11", 1.0)]);
    assert_claims("", &table("b aa b "), &[("b", 2.0), ("aa", 1.0)]);
    assert_claims("", &table("aa b aa "), &[("aa", 2.0), ("b", 1.0)]);
    assert_refused("", &table("A B b "), &["differ only in spelling"]);
}

/// The table is read in blocks, and sorted keys are not hashed. A risk's lines here span every boundary.
#[test]
fn a_key_is_known_across_the_blocks_of_a_long_table() {
    let lines: String = (0..90_000).map(|line| format!("Risk{:05},{},1\n", line / 45, line % 2)).collect();
    let table = format!("id,events,exposure\n{lines}");
    let target = "gamma-poisson/portfolio?by=id&prior.shape=2&prior.rate=1";
    let rated = answer(target, format!("{table}Risk00007,0,45\n"));
    let exposures: Vec<f64> =
        items(&rated["groups"]).iter().map(|group| number(&group["totals"]["exposure"])).collect();
    assert_eq!(exposures, (0..2000).map(|risk| if risk == 7 { 90.0 } else { 45.0 }).collect::<Vec<_>>());
    for twin in ["RISK00007", "risk01999", "Risk00007\u{200B}"] {
        let refusal = refusal(target, format!("{table}{twin},0,1\n"));
        assert!(refusal.to_string().contains("differ only in spelling"), "{twin} {refusal}");
    }
}
