# After the Unofficial Quake Specs, by Olivier Montanuy and others.
meta:
  id: quake_pak
  title: Quake PAK archive
  file-extension: pak
  endian: le
  encoding: ISO-8859-1

-match: {if: len_directory % 64 == 0}

seq:
  - {id: signature, contents: PACK}
  - {id: ofs_directory, type: u4}
  - {id: len_directory, type: u4}

instances:
  directory:
    pos: ofs_directory
    type: entry
    repeat: expr
    repeat-expr: len_directory / sizeof<entry>

-files:
  for: {file: directory}
  name: file.path
  data: file.body

types:
  entry:
    to-string: path
    seq:
      - {id: path, type: strz, size: 56, -link: _}
      - {id: ofs_body, type: u4}
      - {id: len_body, type: u4}
    instances:
      body: {pos: ofs_body, size: len_body}
