# After the Unofficial Doom Specs, by Matthew Fell.
meta:
  id: doom_wad
  title: Doom WAD
  file-extension: wad
  endian: le
  encoding: ISO-8859-1

-match: {if: signature == "IWAD" or signature == "PWAD"}

seq:
  - {id: signature, type: str, size: 4, doc: 'IWAD is a whole game, and PWAD a patch to one.'}
  - {id: num_lumps, type: s4}
  - {id: ofs_lumps, type: s4}

instances:
  lumps:
    pos: ofs_lumps
    # A lump's meaning depends on the markers before it, so each is told of the last.
    type: 'lump(_index, _index == 0 ? "" : lumps[_index - 1].name, _index == 0 ? "" : lumps[_index - 1].folder)'
    repeat: expr
    repeat-expr: num_lumps

-files:
  for: {lump: lumps}
  if: lump.len_body > 0
  name: lump.folder + lump.name
  data: lump.body

types:
  lump:
    to-string: name
    params:
      - {id: number, type: s4}
      - {id: last_name, type: str}
      - {id: last_folder, type: str}
    seq:
      - {id: ofs_body, type: s4}
      - {id: len_body, type: s4}
      - {id: name, type: strz, size: 8}
    instances:
      folder:
        value: >-
          name == "THINGS" ? "maps/" + last_name + "/"
          : name == "F_START" or name == "FF_START" ? "flats/"
          : name == "S_START" or name == "SS_START" ? "sprites/"
          : name == "P_START" or name == "PP_START" ? "patches/"
          : last_name == "F_END" or last_name == "FF_END" or last_name == "S_END" or last_name == "SS_END"
            or last_name == "P_END" or last_name == "PP_END" or last_name == "BLOCKMAP"
            or last_folder == "sounds/" or last_folder == ""
            ? (name.substring(0, 2) == "DS" ? "sounds/" : "")
          : last_folder
      body:
        pos: ofs_body
        size: len_body
        if: len_body > 0
        type:
          switch-on: 'folder == "flats/" or folder == "sounds/" ? folder : name'
          cases:
            '"flats/"': flat
            '"sounds/"': sound
            '"PLAYPAL"': palettes
            '"THINGS"': things
            '"LINEDEFS"': walls
            '"SIDEDEFS"': sides
            '"VERTEXES"': corners
            '"SECTORS"': sectors

  palettes:
    doc: Fourteen palettes. All but the first tint the screen.
    seq: [{id: colours, size-eos: true}]
    -picture: {data: colours, format: r8g8b8, width: 256}

  flat:
    doc: A floor or a ceiling.
    seq: [{id: pixels, size-eos: true}]
    -picture:
      data: pixels
      format: index8
      width: 64
      palette: {file: '"PLAYPAL"', format: r8g8b8}

  sound:
    seq:
      - {id: format, type: u2, valid: 3}
      - {id: rate, type: u2}
      - {id: len_samples, type: u4}
      - {id: samples, size: len_samples}
    -sound: {data: samples, format: u1, rate: rate}

  things:
    seq: [{id: things, type: thing, repeat: eos}]
    -table: {for: {thing: things}}

  thing:
    seq:
      - {id: x, type: s2}
      - {id: y, type: s2}
      - {id: heading, type: u2, doc: In degrees from the east.}
      - {id: kind, type: u2, enum: thing_kind}
      - {id: flags, type: u2}

  walls:
    seq: [{id: lines, type: line, repeat: eos}]
    instances:
      # A map's lumps come in a fixed order.
      sides: {value: '_root.lumps[_parent.number + 1].body.as<sides>.sides'}
      corners: {value: '_root.lumps[_parent.number + 2].body.as<corners>.corners'}
      sectors: {value: '_root.lumps[_parent.number + 6].body.as<sectors>.sectors'}
    -mesh:
      for:
        line: lines
        # A list of one gives a name to its value.
        front: '[sectors[sides[line.front].sector]]'
        back: '[sectors[sides[line.back == 0xffff ? line.front : line.back].sector]]'
        # A line between two rooms is a step in the floor and another in the ceiling.
        heights: >-
          line.back == 0xffff ? [[front.floor, front.ceiling]]
          : [[front.floor, back.floor], [back.ceiling, front.ceiling]]
        corner: '[0, 1, 2, 2, 1, 3]'
      if: heights[0] != heights[1]
      position:
        - 'corners[corner % 2 == 0 ? line.start : line.end].x'
        - 'corners[corner % 2 == 0 ? line.start : line.end].y'
        - heights[corner / 2]
      colour: [front.light, front.light, front.light]
      up: z

  line:
    seq:
      - {id: start, type: u2, -link: '_parent.corners[_]'}
      - {id: end, type: u2, -link: '_parent.corners[_]'}
      - {id: flags, type: u2}
      - {id: action, type: u2}
      - {id: tag, type: u2, doc: The sectors that the action moves have the same.}
      - {id: front, type: u2, -link: '_parent.sides[_]'}
      - {id: back, type: u2, -link: '_parent.sides[_]', doc: 65535 where there is only a front.}

  sides:
    seq: [{id: sides, type: side, repeat: eos}]
    -table: {for: {side: sides}}

  side:
    seq:
      - {id: texture_x, type: s2}
      - {id: texture_y, type: s2}
      - {id: upper_texture, type: strz, size: 8}
      - {id: lower_texture, type: strz, size: 8}
      - {id: middle_texture, type: strz, size: 8}
      - {id: sector, type: u2}

  corners:
    seq: [{id: corners, type: corner, repeat: eos}]
    -mesh: {for: {corner: corners}, position: [corner.x, corner.y, 0], topology: points, up: z}

  corner:
    seq: [{id: x, type: s2}, {id: y, type: s2}]

  sectors:
    seq: [{id: sectors, type: sector, repeat: eos}]
    -table: {for: {sector: sectors}}

  sector:
    seq:
      - {id: floor, type: s2}
      - {id: ceiling, type: s2}
      - {id: floor_flat, type: strz, size: 8, -link: '"flats/" + _'}
      - {id: ceiling_flat, type: strz, size: 8, -link: '"flats/" + _'}
      - {id: light, type: s2}
      - {id: effect, type: u2}
      - {id: tag, type: u2}

enums:
  thing_kind:
    1: player_1
    2: player_2
    3: player_3
    4: player_4
    11: deathmatch_start
    14: teleport_exit
