//! The picture of a book is small, well formed and says what it shows.

use super::{FREQUENCY, STRAUB, book, plain};
use crate::models::scalar_models;
use crate::support::{Server, call, example, texts};

/// The picture's text, once it is known to be small, and XML with every mark on the page.
fn words(target: &str, table: &str) -> Vec<String> {
    let svg = String::from_utf8(call(&format!("{target}&format=svg"), table).unwrap()).unwrap();
    assert!(svg.len() < 200_000 && !svg.contains("NaN"), "{target}");
    let document = roxmltree::Document::parse(&svg).unwrap();
    assert!(document.descendants().all(|node| node.tag_name().name() != "script"));
    for coordinate in
        document.descendants().flat_map(|node| ["cx", "cy"].map(|name| node.attribute(name))).flatten()
    {
        assert!((0.0..1200.0).contains(&coordinate.parse::<f64>().unwrap()), "{target}");
    }
    texts(&document)
}

fn has(words: &[String], wanted: &[&str]) -> bool {
    wanted.iter().all(|wanted| words.iter().any(|word| word == wanted))
}

#[test]
fn a_small_book_names_its_risks_as_text() {
    let table = "id,events,exposure\n<script>,1,10\n$x$ & y,9,12\na\u{1}b,4,3\n";
    let text = words(&format!("{FREQUENCY}&level=0.9&cap.max=0.8"), table);
    assert!(
        has(&text, &["<script>", "＄x＄ & y", "a b", "90% interval", "final, where it differs", "Risks: 3"]),
        "{text:?}"
    );
}

#[test]
fn a_large_book_is_sampled_and_its_back_test_is_drawn() {
    let table = plain(&book(20_000, 1));
    for target in [FREQUENCY, STRAUB] {
        let text = words(&format!("{target}&holdout=last&cap.max=2"), &table);
        assert!(has(&text, &["Risks: 400 shown of 20000", "Back-test", "observed"]), "{text:?}");
    }
}

#[test]
fn every_model_has_a_picture() {
    for model in scalar_models() {
        let (target, table) = example(&format!("/v1/{}", model.path("portfolio")));
        assert!(has(&words(&target, &table), &["95% interval", "Risks: 3"]), "{}", model.name);
    }
    let regression = words(&format!("{STRAUB}&time=period&predict_at=2025"), &plain(&book(30, 1)));
    assert!(has(&regression, &["rank", "estimate"]), "{regression:?}");
}

#[test]
fn books_with_no_spread_or_extreme_numbers_are_drawn() {
    for (query, lines) in [
        ("&prior.shape=1&prior.rate=1", "A,0,0\n"),
        ("&fit.method=ml", "A,0,1\nB,0,2\n"),
        ("", "A,1,1e200\nB,5,2e200\n"),
        ("", "A,1,1e-200\nB,5,2e-200\n"),
    ] {
        assert!(has(
            &words(&format!("{FREQUENCY}{query}"), &format!("id,events,exposure\n{lines}")),
            &["estimate"]
        ));
    }
}

#[test]
fn the_figures_come_in_a_header() {
    let target = format!("/v1/{FREQUENCY}&holdout=last&rebalance=true");
    let table = plain(&book(30, 1));
    let server = Server::start(&[]);
    let json = server.send("POST", &target, &[], table.as_bytes()).json();
    for media_type in ["image/svg+xml", "application/vnd.apache.parquet"] {
        let response = server.send("POST", &target, &[("accept", media_type)], table.as_bytes());
        assert_eq!(response.header("content-type"), Some(media_type));
        let summary: serde_json::Value = serde_json::from_str(response.header("x-summary").unwrap()).unwrap();
        for field in ["prior", "adjustment", "validation"] {
            assert_eq!(summary[field], json[field]);
        }
    }
}
