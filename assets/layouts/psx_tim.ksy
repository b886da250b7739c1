# After Martin Korth's psx-spx.
meta:
  id: psx_tim
  title: PlayStation TIM picture
  file-extension: tim
  endian: le
  bit-endian: le

-match: {if: padding == 0 and picture.words > 0 and picture.rows > 0 and picture.data.size > 0}

params:
  - {id: palette, type: u1, doc: Palette}

seq:
  - {id: signature, contents: [0x10, 0, 0, 0]}
  - {id: depth, type: b3, enum: depth}
  - {id: has_palettes, type: b1}
  - {id: padding, type: b28}
  - {id: palettes, type: block, if: has_palettes, doc: One to a row.}
  - {id: picture, type: block}

-picture:
  data: picture.data
  format:
    switch-on: depth
    cases:
      depth::index4: index4le
      depth::index8: index8
      depth::colour15: x1b5g5r5le
      depth::colour24: r8g8b8
  width: 'picture.words * 16 / (depth == depth::colour24 ? 24 : 4 << depth.to_i)'
  height: picture.rows
  stride: picture.words * 2
  palette:
    if: has_palettes
    data: palettes.data
    offset: palette % palettes.rows * palettes.words * 2
    format: x1b5g5r5le

types:
  block:
    doc: A rectangle of video memory.
    seq:
      - {id: len_block, type: u4}
      - {id: x, type: u2}
      - {id: y, type: u2}
      - {id: words, type: u2, doc: 'The width, in words of 16 bits.'}
      - {id: rows, type: u2}
      - {id: data, size: words * rows * 2}

enums:
  depth: {0: index4, 1: index8, 2: colour15, 3: colour24}
