//! Tests of reading and writing vector files.

use std::num::NonZeroUsize;

use ndarray::{Array2, array};
use polysem_geometry::{VectorFormat, WordSpace, WordSpaceOptions};
use polysem_io::{Error, Progress, Result, Source};

/// Reads the first `limit` words, or all of them if `limit` is 0.
fn read_space(contents: impl Into<Vec<u8>>, limit: usize) -> Result<WordSpace> {
    let options = WordSpaceOptions { max_words: NonZeroUsize::new(limit), ..Default::default() };
    WordSpace::open(Source::memory("v", contents.into()), &options, &Progress::default())
}

#[test]
fn save_round_trips_every_format_up_to_max_words() {
    use VectorFormat::*;
    let mut rng = fastrand::Rng::with_seed(1);
    let directory = tempfile::tempdir().unwrap();
    for (count, dimensions) in [(1, 1), (3, 1), (2, 2), (4, 20_000), (3000, 40)] {
        let generate_value = || (rng.f32() - 0.5) * 10_f32.powi(rng.i32(-9..9));
        let values = Array2::from_shape_simple_fn((count, dimensions), generate_value);
        let words = (0..count).map(|word| format!("{word}{}", ["", "é", "語"][word % 3]));
        let space = WordSpace::from_dense(words.collect(), values.view()).unwrap();
        for (format, name) in [(Word2vec, "a"), (Glove, "b.gz"), (Binary, "c.zst"), (Stored, "d")] {
            let file = directory.path().join(name);
            space.save(&file, format, &Progress::default()).unwrap();
            for limit in [count + 1, count, count.div_ceil(2)] {
                let expected = space.truncate_vocabulary(limit);
                let actual = read_space(std::fs::read(&file).unwrap(), limit)
                    .unwrap_or_else(|error| panic!("{count} as {format}: {error}"));
                assert!(actual.words().iter().eq(expected.words().iter()));
                assert_eq!(
                    (actual.as_dense(), actual.norms()),
                    (expected.as_dense(), expected.norms())
                );
            }
        }
    }
}

#[test]
fn open_accepts_text_encodings_and_whitespace_variants() {
    let utf16 = "\u{feff}2 2\nrat 1 0\n7 0.5 -2\n".encode_utf16().flat_map(u16::to_le_bytes);
    for text in [
        b"\xef\xbb\xbf2 2\r\nrat 1 0\r\n7 0.5 -2".to_vec(),
        b"\n\nrat\t1\t0\t\n\n7\t0.5\t-2\n\n".to_vec(),
        b"  rat   +1.0  0e0\n 7    .5  -2.\n".to_vec(),
        utf16.collect(),
    ] {
        let space = read_space(text, 0).unwrap();
        assert!(space.words().iter().eq(["rat", "7"]));
        assert_eq!(space.as_dense().unwrap(), array![[1.0, 0.0], [0.5, -2.0]]);
    }
    assert_eq!(&read_space(*b"2 2\nh\xc3 1 0\nb 0 1\n", 0).unwrap().words()[0], "h\u{fffd}");
}

#[test]
fn open_accepts_header_that_excludes_unknown_token() {
    for text in ["1 2\nrat 1 0\n<unk> 0 1\n", "2 2\nrat 1 0\n<unk> 0 1\n"] {
        assert!(read_space(text, 0).unwrap().words().iter().eq(["rat", "<unk>"]));
    }
}

#[test]
fn open_decodes_words_in_explicit_encoding() {
    let one = 1_f32.to_le_bytes();
    let binary = [&b"2 1\n\x89\x4a "[..], &one, b"\r\n\x8a\x43 ", &one, b"\r\n"].concat();
    for contents in [b"2 1\n\x89\x4a 1\n\x8a\x43 1\n".to_vec(), binary] {
        let open_with_encoding = |encoding: &str| {
            let source = Source::memory("v", contents.clone()).with_encoding(encoding.parse().ok());
            WordSpace::open(source, &WordSpaceOptions::default(), &Progress::default())
        };
        assert!(open_with_encoding("shift_jis").unwrap().words().iter().eq(["雨", "海"]));
        assert!(open_with_encoding("euc-jp").unwrap_err().to_string().contains(" not "));
    }
}

fn is_vector_file(contents: Vec<u8>) -> bool {
    WordSpace::is_vector_file(&mut Source::memory("v", contents).open().unwrap()).unwrap()
}

#[test]
fn is_vector_file_detects_text_in_any_encoding() {
    let text = "\u{feff}1 2\r\n\r\nrat 1 0\r\n";
    assert!(is_vector_file(text.into()));
    assert!(is_vector_file(text.encode_utf16().flat_map(u16::to_le_bytes).collect()));
    assert!(!is_vector_file("1 2\n3 4 5\n".into()) && !is_vector_file(vec![0; 9]));
}

#[test]
fn open_reports_message_and_line_of_malformed_file() {
    let encode_binary =
        |header: &str, value: f32| [header.as_bytes(), &value.to_le_bytes()].concat();
    for (contents, message) in [
        (&b" \n"[..], "v, line 1: the file is empty"),
        (b"a 1 2\nb 1\nc 3 4\n", "line 2: expected 2 numbers after the word, got 1"),
        (b"a 1\nb 1 2\nc 3 4\n", "line 1: expected 2 numbers after the word, got 1"),
        (b"a 1 2\nb nan 2\n", "line 2: \"nan\" is not a finite number"),
        (b"a 1 2\nb 1e99 2\n", "line 2: \"1e99\" is not a finite number"),
        (b"a 1 2\nb 1-2\n", "line 2: \"1-2\" is not"),
        (b"a 1 2\nb 1e30 2\n", "v: the vector of \"b\" must have a finite norm"),
        (b"a,1,2\n", "line 1: expected vectors with spaces or tabs"),
        (b"plain words\n", "line 1: expected a polysem model, or vectors"),
        (b"1 2\na 1 2\nb 3 4\n", "line 1: the header declares 1 vectors, but the file has 2"),
        (
            b"2 2\na 1 2 3\nb 3 4 5\n",
            "line 1: the header declares 2 dimensions, but the vectors have 3",
        ),
        (b"4000000000 2\na 1 2\n", "declares 4000000000 vectors, but the file has 1"),
        (b"9000000000 2\na 1 2\n", "the header declares 9000000000 vectors"),
        (b"2 0\na\nb\n", "the header declares 2 vectors of 0 dimensions"),
        (
            &encode_binary("4000000000 1\na ", 1.0),
            "declares 4000000000 vectors, but the file has 1",
        ),
        (
            &encode_binary("1 9000000000\na ", 1.0),
            "the header declares 1 vectors of 9000000000 dimensions",
        ),
        (&encode_binary("1 1\na \0\0\0\0b ", 1.0), "declares 1 vectors, but the file has more"),
        (&encode_binary("1 1\na ", f32::NAN), "the vector of \"a\""),
    ] {
        let error = read_space(contents, 0).map(drop).expect_err(message).to_string();
        assert!(error.contains(message), "{error}");
    }
}

/// Returns a one-dimensional model of the words "ab" and "</s>", with n-grams of 3 and 4 characters.
fn build_fasttext_model(buckets: &[f32], is_quantized: bool) -> Vec<u8> {
    let bucket_count = buckets.len() as u32;
    // The signature, the version, 12 hyperparameters, an `f64` threshold and 3 dictionary sizes.
    let settings =
        [793_712_314, 12, 1, 5, 5, 1, 5, 1, 2, 2, bucket_count, 3, 4, 100, 0, 0, 2, 2, 0];
    let mut file = Vec::from_iter(settings.into_iter().flat_map(u32::to_le_bytes));
    file.extend([9_i64, -1].into_iter().flat_map(i64::to_le_bytes));
    for word in ["ab", "</s>"] {
        file.extend(word.bytes().chain([0; 10]));
    }
    file.push(is_quantized.into());
    file.extend([2 + u64::from(bucket_count), 1].into_iter().flat_map(u64::to_le_bytes));
    file.extend([4.0, 7.0].iter().chain(buckets).flat_map(|value| value.to_le_bytes()));
    file
}

#[test]
fn open_averages_fasttext_word_and_ngram_rows() {
    // The n-grams are "<ab", "ab>" and "<ab>".
    let read_vectors = |buckets| {
        read_space(build_fasttext_model(buckets, false), 0).unwrap().as_dense().unwrap().to_owned()
    };
    assert_eq!(read_vectors(&[8.0]), array![[(4.0 + 3.0 * 8.0) / 4.0], [7.0]]);
    assert_eq!(read_vectors(&[]), array![[4.0], [7.0]]);
}

#[test]
fn open_rejects_quantized_truncated_and_corrupt_fasttext_models() {
    assert!(
        read_space(build_fasttext_model(&[8.0], true), 0)
            .unwrap_err()
            .to_string()
            .contains("quantized")
    );
    let valid = build_fasttext_model(&[8.0], false);
    for length in 0..valid.len() {
        assert!(
            matches!(read_space(&valid[..length], 0), Err(Error::Malformed { .. })),
            "{length} bytes"
        );
    }
    let mut corrupt = valid;
    // Byte 51 is the most significant byte of the maximum n-gram length.
    corrupt[51] = 1;
    assert!(
        read_space(corrupt, 0).unwrap_err().to_string().contains("n-grams of 16777220 characters")
    );
}
