use super::*;
use crate::bytes::guess;

fn read<T>(
    bytes: &[u8],
    parse: impl FnOnce(&mut Reader) -> Result<T>,
) -> (Option<T>, FieldTree, Vec<Problem>) {
    let layer = Layer::of_bytes("file", bytes.to_vec());
    let mut reader = Reader::new(&layer, Detail::Fields);
    let value = reader.attempt(|r| r.open(&layer.all(), parse));
    let super::Read { fields, problems, .. } = reader.finish();
    (value, fields, problems)
}

fn field(fields: &FieldTree, path: &str) -> Field {
    let found = fields.find(path).unwrap_or_else(|| panic!("no field {path}"));
    assert_eq!(fields.path_text(&found), path);
    fields.get(&found).unwrap()
}

#[test]
fn one_read_gives_the_value_the_field_and_the_range() {
    let (value, fields, _) = read(&[9, 0x20, 0, 0xFF, 0xFF], |r| {
        r.set_endian(Endian::Little);
        r.u8("unknown_0x00")?;
        r.tuple::<i16, _>(guess("hotspot", ""), ["x", "y"])
    });
    assert_eq!(value, Some([32, -1]));
    let y = field(&fields, "hotspot.y");
    assert_eq!(
        (y.value, y.span.range(), y.storage.to_string().as_str(), y.role),
        (Value::Int(-1), 3..5, "i16le", Role::Guess)
    );
    assert_eq!(field(&fields, "hotspot").summary(), "32, -1");
    assert_eq!(field(&fields, "unknown_0x00").role, Role::Unknown);
}

#[test]
fn a_cut_read_names_its_place_and_keeps_what_came_before() {
    let (_, fields, problems) = read(&[1, 2, 3], |r| r.list("pairs", 2, |r, _| Ok((r.u8("a")?, r.u8("b")?))));
    let expected = "pairs[1].b at 0x3: data.cut_short 1 0";
    assert_eq!(problems[0].placed(), expected);
    assert_eq!(field(&fields, "pairs[1].a").value, Value::Int(3));
}

#[test]
fn array_elements_are_found_by_offset_and_by_path() {
    let bytes: Vec<u8> = (0..200).collect();
    let (items, fields, _) = read(&bytes, |r| r.array("items", 50, 4, |r| Ok((r.u8("a")?, r.u16("b")?))));
    let items = items.unwrap();
    assert_eq!(items[10], (40, 0x292A));
    let holding = |start, len| fields.path_text(&fields.holding(&items.span.sub(start, len)).unwrap());
    assert_eq!(
        [holding(42, 1), holding(43, 1), holding(40, 3)],
        ["items[10].b", "items[10].unknown", "items[10]"]
    );
    assert_eq!(field(&fields, "items[10].b").value, Value::Int(0x292A));
}

#[test]
fn a_huge_count_fails_before_allocating() {
    let (items, _, problems) = read(&[0; 8], |r| r.array("items", usize::MAX, 16, |r| r.u8("a")));
    assert!(items.is_none() && problems[0].coded().contains("data.cut_short"));
}

#[test]
fn namesakes_have_distinct_paths() {
    let (_, fields, _) = read(&[1, 2], |r| Ok((r.u8("PAD ".to_owned())?, r.u8("PAD")?)));
    assert_eq!(field(&fields, "PAD~2").value, Value::Int(2));
}

#[test]
fn endless_nesting_is_refused() {
    fn nest(r: &mut Reader) -> Result<()> {
        r.group("inner", nest)
    }
    assert!(read(&[], nest).2[0].coded().contains("limit.field_depth"));
}

#[test]
fn problems_past_the_limit_are_counted_at_their_worst() {
    let (_, _, problems) = read(&[], |r| {
        (0..limits::PROBLEMS_KEPT + 2).for_each(|_| r.note("test.odd", "odd"));
        r.error("test.bad", "bad");
        Ok(())
    });
    let last = problems.last().unwrap();
    assert_eq!(
        (last.severity, last.coded()),
        (crate::bytes::Severity::Error, "problems.unlisted 3".to_owned())
    );
}
