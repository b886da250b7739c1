use super::{Opened, build};
use crate::asset::Asset;
use crate::bytes::{Severity, Value};
use crate::jobs::Progress;
use crate::library::{Backlinks, Node};
use crate::testing::{folder_of, open};

const UNIT: &str = "; A unit\n[Object Data]\nName = L’épée ; French\nCost\t=\t110; 125\nSpeed=.25\nCode = 007\n\
                    Path=a;b\nQuoted = \" x ; y\" ; z\nEmpty =\n\n[Attack]\nDamage = -3\nDamage = 4\n";

#[test]
fn keys_are_fields_whatever_the_line_ends_and_the_mark() {
    for line_end in ["\n", "\r\n", "\r"] {
        let text = UNIT.replace('\n', line_end);
        let marked = format!("\u{FEFF}{text}");
        let wide: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let ansi = encoding_rs::WINDOWS_1252.encode(&text).0;
        for (bytes, cost) in
            [(&ansi[..], &b"110"[..]), (marked.as_bytes(), b"110"), (&wide, b"\x001\x001\x000")]
        {
            let file = Opened::new("unit", bytes);
            let document = file.document();
            let values = ["Name", "Cost", "Speed", "Code", "Path", "Quoted", "Empty"]
                .map(|key| document.field(&format!("Object_Data.{key}")).value);
            let expected = [
                "L’épée".into(),
                110.into(),
                0.25_f32.into(),
                "007".into(),
                "a;b".into(),
                " x ; y".into(),
                "".into(),
            ];
            assert_eq!(values, expected as [Value; 7]);
            assert_eq!(
                ["Attack.Damage", "Attack.Damage~2"].map(|it| document.field(it).value),
                [-3, 4].map(Value::Int)
            );
            assert_eq!(document.field("Object_Data.Cost").span.read().unwrap(), cost);
            assert!(matches!(&document.asset, Asset::Text(it) if it.text == text));
            assert_eq!(file.problems(Severity::Note), "");
        }
    }
}

#[test]
fn a_table_of_strings_is_an_ini_file_only_by_its_name() {
    let table = b"6033\tName\tIl n\x92est pas = l\xE0\r\n";
    let file = Opened::new("STRINGS.ini", table);
    assert_eq!(file.document().field("text").value, "6033\tName\tIl n’est pas = là\r\n".into());
    assert_eq!(file.document().fields.roots().len(), 1);
    assert_eq!(Opened::new("strings.txt", table).node.type_name(), "TEXT");
    assert_eq!(Opened::new("list.json", b"[1, 2]\n").node.type_name(), "TEXT");
}

#[test]
fn text_in_a_zip_is_utf8_and_in_a_games_archive_windows_1252() {
    let encoding = |node: Node| node.decoded().remarks.options[0].value.clone();
    let zip = Opened::new("a.zip", &build::zip(b"a.txt", b"text", 0, &[]));
    assert_eq!(encoding(zip.node.at("a.txt")), "utf-8");
    let disc = open("demo:/cdi/disc.chd").descendants(&Progress::default()).unwrap();
    assert_eq!(encoding(disc.into_iter().find(|it| it.type_name() == "TEXT").unwrap()), "windows-1252");
}

const LINKS: &[u8] =
    b"[Unit]\nSprite = units\\Spear.tgr\nSound = C:\\Game\\Audio\\Game\\hit.wav\nBeside = other.ini\n\
                       Missing = units\\none.tgr\nElsewhere = heroes\\spear.tgr\nFolder = Art\n";

fn targets(ini: &Node, top: &Node) -> Vec<String> {
    let inside = |target: &str| target.strip_prefix(top.address().as_str()).unwrap().to_owned();
    ini.decoded().references.iter().map(|it| inside(it.target.as_str())).collect()
}

#[test]
fn values_link_to_the_files_of_a_mod_and_those_link_back() {
    let files: [(&str, &[u8]); 5] = [
        ("DATA/OBJECTDATA/unit.ini", LINKS),
        ("DATA/OBJECTDATA/OTHER.INI", b"[A]\nB=1\n"),
        ("ART/OBJECTS/UNITS/SPEAR.TGR", b"\0"),
        ("ART/BUILDINGS/SPEAR.TGR", b"\0"),
        ("AUDIO/GAME/HIT.WAV", b"\0"),
    ];
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, bytes).unwrap();
    }
    let (folder, archive) = (folder_of(&files), Opened::new("mod.zip", &zip.finish().unwrap().into_inner()));
    for top in [open(folder.path()), archive.node] {
        // On disk, the file is opened by itself, and the mod around it is found.
        let ini = top.library().node(top.address().join(files[0].0).as_str()).unwrap();
        assert_eq!(targets(&ini, &top), [files[2].0, files[4].0, files[1].0].map(|it| format!("/{it}")));
        let sound = top.at(files[4].0);
        let backlinks = Backlinks::within(sound.archive(), &Progress::default()).unwrap();
        assert_eq!(backlinks.to(&sound), [ini.address_of(&ini.decoded().field("Unit.Sound").span.into())]);
    }
}

#[test]
fn any_open_folder_is_a_mod() {
    let folder = folder_of(&[("rules/unit.ini", LINKS), ("art/units/spear.tgr", b"\0")]);
    let top = open(folder.path());
    assert_eq!(targets(&top.at("rules/unit.ini"), &top), [""; 0]);
    top.library().set_roots(vec![top.address().clone()]);
    assert_eq!(targets(&top.at("rules/unit.ini"), &top), ["/art/units/spear.tgr"]);
}
