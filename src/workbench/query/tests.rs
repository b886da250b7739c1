use super::*;
use crate::asset::{Asset, Kind};
use crate::bytes::{ElementLayout, Layer, Naming, Reader, Scalar};
use crate::formats::{Content, Context, Entry, Identity};
use crate::library::{Detail, Library};
use crate::workbench::notes::{Note, Target};
use crate::workbench::toy::Toy;

fn pack() -> Node {
    Toy::archive(&[("a", Toy::new(&[(10, 1), (20, 2)])), ("b", Toy::new(&[])), ("c", Toy::new(&[(10, 3)]))])
}

fn run(globs: &str, conditions: &str, notes: &Notes) -> (Sheet, Outcome) {
    let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    let (query, mut sheet) = (Query::new(&words(globs), &words(conditions)).unwrap(), Sheet::default());
    let mut keep = |row| {
        sheet.push(row);
        Ok(())
    };
    let outcome = query.run(&[pack()], &Filter::default(), notes, &Progress::default(), &mut keep).unwrap();
    (sheet, outcome)
}

fn lines_with(globs: &str, conditions: &str, notes: &Notes) -> Vec<String> {
    let (sheet, _) = run(globs, conditions, notes);
    let line = |row: &Row| {
        let values = sheet.columns().into_iter().map(|column| row.value(column).to_string());
        [row.address().to_string()].into_iter().chain(values).collect::<Vec<_>>().join(",")
    };
    [sheet.columns().join(",")].into_iter().chain(sheet.rows.iter().map(line)).collect()
}

fn lines(globs: &str, conditions: &str) -> Vec<String> {
    lines_with(globs, conditions, &Notes::default())
}

#[test]
fn each_element_gets_a_row_that_repeats_the_assets_fields() {
    let expected = [
        "header.count,rings[*].radius",
        "pack/a#rings[0],2,10",
        "pack/a#rings[1],2,20",
        "pack/c#rings[0],1,10",
    ];
    assert_eq!(lines("header.count rings[*].radius", ""), expected);
    assert_eq!(lines("count **.RAD*", "count>0"), expected);
}

#[test]
fn groups_and_wildcards_spread_into_columns() {
    assert_eq!(lines("rings[1]", ""), ["rings[1].radius,rings[1].unknown", "pack/a,20,2"]);
    assert_eq!(lines("header.unk* @name", "count=0"), ["header.unknown_0x02,@name", "pack/b,3F C0 00 00,b"]);
}

#[test]
fn conditions_test_fields_that_are_not_shown() {
    let count = |conditions| lines("rings[*].radius", conditions).len() - 1;
    let conditions =
        ["rings[*].unknown>=2", "rings[*].unknown&1 @name!=a", "rings[*].radius=0xA", "@type=t*", "@index=1"];
    assert_eq!(conditions.map(count), [2, 1, 2, 3, 1]);
}

#[test]
fn tallies_put_the_commonest_first() {
    let (sheet, outcome) = run("rings[*].radius missing", "", &Notes::default());
    let mut counts = Counts::by_first(usize::MAX);
    sheet.rows.into_iter().for_each(|row| counts.push(row).unwrap());
    let tallies: Vec<_> = counts.tallies().into_iter().map(|it| (it.values, it.count)).collect();
    assert_eq!(tallies, [(vec![Value::Int(10)], 2), (vec![Value::Int(20)], 1)]);
    assert_eq!(outcome.unmatched, ["missing"]);
}

#[test]
fn a_note_names_and_types_a_field_in_every_asset() {
    let other = Toy::new(&[(1, 1), (2, 2)]).node();
    let note = |path: &str, name: &str, scalar| {
        let note = Note::new(&other, &other.decoded(), &Target::Field(path.into())).unwrap();
        Note { name: name.into(), scalar, every_asset: true, ..note }
    };
    let notes =
        [note("header.unknown_0x02", "scale", Some(Scalar::F32BE)), note("rings[1].unknown", "points", None)];
    let found = lines_with("scale rings[*].points", "points>2", &Notes::from_iter(notes));
    assert_eq!(found, ["header.scale,rings[*].points", "pack/c#rings[0],1.5,3"]);
}

#[test]
fn wrong_queries_are_refused() {
    for glob in ["", "a[", "a[x]", "@nothing"] {
        assert!(Query::new(&[glob.into()], &[]).is_err(), "{glob}");
    }
    for condition in ["a", "a<1x", "a&1.5", "=1"] {
        assert!(Query::new(&[], &[condition.into()]).is_err(), "{condition}");
    }
}

#[test]
fn a_condition_can_compare_two_fields() {
    let elements = |condition| lines("rings[*].radius", condition)[1..].join(" ");
    assert_eq!(elements("rings[*].unknown>header.count"), "pack/c#rings[0],10");
    assert_eq!(elements("rings[*].unknown=count"), "pack/a#rings[1],20");
    assert_eq!(elements("rings[*].unknown='count'"), "");
    assert_eq!(elements("count<=@index"), "");
    assert_eq!(elements("rings[*].radius>rings[*].unknown"), elements("count!=word"));
    let unmatched = |condition| run("count", condition, &Notes::default()).1.unmatched;
    assert_eq!([unmatched("count>typo"), unmatched("count=word")].concat(), ["typo"]);
}

/// Sectors of two forms, whose second form alone has a name; and run-length lines, which have none.
struct Sectors(Layer);

impl Content for Sectors {
    fn decode(&self, r: &mut Reader, _: &mut Context) -> Result<Asset> {
        let all = self.0.all();
        r.distant_array("sectors", &all, 2, |r, index| {
            r.u8("channel")?;
            r.u8(if index % 3 == 2 { "unknown_data" } else { "data" })
        });
        r.last().mark_layout(ElementLayout::ByKey(Arc::new(|index| u32::from(index % 3 == 2))));
        r.last().mark_naming(Naming::Alike);
        r.open(&all, |r| r.lazy("lines", 2, |r| r.u8(0).and_then(|_| r.u8(1))))?;
        r.last().mark_naming(Naming::Numbered);
        Ok(Asset::None)
    }
}

#[test]
fn passing_over_arrays_by_their_names_loses_no_match() {
    let bytes = Layer::of_bytes("disc", Vec::from_iter(0..14));
    let entry = Entry::known("disc", bytes.clone(), Identity::new(Kind::Data, "TOY", Sectors(bytes)));
    let node = Library::new(Detail::Fields).node_of(entry);
    let paths = |glob| paths_matching(glob, &node, &node.decoded(), &Progress::default()).unwrap().join(" ");
    assert_eq!(paths("**.unknown*"), "sectors[2].unknown_data sectors[5].unknown_data");
    assert_eq!(paths("**.channel").split(' ').count(), 7);
    assert_eq!(paths("**[4].data"), "sectors[4].data");
    assert_eq!(paths("lines[*]"), "lines[0] lines[1]");
    assert_eq!(paths("**.lines[1]"), "lines[1]");
}
