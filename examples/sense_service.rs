//! A service that answers JSON requests for senses on several threads, from one shared finder.
//!
//! `cargo run --example sense_service`
#![allow(clippy::print_stdout)]

use std::sync::Arc;
use std::thread;

use polysem::senses::SenseOptions;
use polysem::{Error, Result, SenseFinder};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Request {
    word: String,
    #[serde(flatten)]
    options: SenseOptions,
}

/// The finder owns its model, so the service needs no lifetime parameter.
struct Service {
    finder: SenseFinder,
}

impl Service {
    fn handle_request(&self, body: &str) -> Value {
        let request: Request = match serde_json::from_str(body) {
            Ok(request) => request,
            Err(error) => return json!({"status": 400, "error": error.to_string()}),
        };
        match self.finder.senses_with(&request.word, request.options) {
            Ok(senses) => json!({"status": 200, "senses": senses}),
            Err(Error::UnknownLabel { suggestions, .. }) => {
                json!({"status": 404, "suggestions": suggestions})
            }
            Err(Error::InvalidParameter { name, expected, .. }) => {
                json!({"status": 400, "parameter": name, "expected": expected})
            }
            Err(error) => json!({"status": 500, "error": error.to_string()}),
        }
    }
}

fn main() -> Result<()> {
    let service = Arc::new(Service { finder: SenseFinder::new(&polysem::bundled_model()?)? });
    let requests = [
        r#"{"word": "bass"}"#,
        r#"{"word": "bass", "detail": 0}"#,
        r#"{"word": "guitra"}"#,
        r#"{"word": "bass", "detail": 9}"#,
    ];
    let workers = requests.map(|body| {
        let service = Arc::clone(&service);
        thread::spawn(move || service.handle_request(body))
    });
    let responses = workers.map(|worker| worker.join().expect("a request should not panic"));
    for (request, response) in requests.iter().zip(&responses) {
        println!("{request}\n  {:.150}", response.to_string());
    }

    assert!(responses[0]["senses"][1]["contexts"].is_array());
    assert_eq!(responses[1]["senses"].as_array().map(Vec::len), Some(1));
    assert_eq!(responses[2]["suggestions"][0], "guitar");
    assert_eq!(responses[3]["parameter"], "detail");
    Ok(())
}
