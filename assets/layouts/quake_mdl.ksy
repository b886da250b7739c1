# After the Unofficial Quake Specs, by Olivier Montanuy and others.
meta:
  id: quake_mdl
  title: Quake model
  file-extension: mdl
  endian: le
  encoding: ISO-8859-1

-match: {if: version == 6}

params:
  - {id: frame, type: u2, doc: Frame}
  - {id: pose, type: u1, doc: Pose within the frame}
  - {id: skin, type: u1, doc: Skin}

seq:
  - {id: signature, contents: IDPO}
  - {id: version, type: s4}
  - {id: scale, type: vector, doc: What one step of a stored coordinate measures.}
  - {id: origin, type: vector, doc: Where a stored coordinate of zero lies.}
  - {id: radius, type: f4}
  - {id: eye, type: vector}
  - {id: num_skins, type: s4}
  - {id: skin_width, type: s4}
  - {id: skin_height, type: s4}
  - {id: num_vertices, type: s4}
  - {id: num_triangles, type: s4}
  - {id: num_frames, type: s4}
  - {id: timing, type: s4, enum: timing}
  - {id: effects, type: u4, doc: 'Bits for a trail of smoke or blood, or for spinning.'}
  - {id: triangle_size, type: f4, doc: The average.}
  - {id: skins, type: skin, repeat: expr, repeat-expr: num_skins}
  - {id: skin_points, type: skin_point, repeat: expr, repeat-expr: num_vertices}
  - {id: triangles, type: triangle, repeat: expr, repeat-expr: num_triangles}
  - {id: frames, type: frame, repeat: expr, repeat-expr: num_frames}

instances:
  shown:
    doc: The pose that the options choose. Their numbers go round.
    value: frames[frame % num_frames].poses[pose % frames[frame % num_frames].poses.size]

-mesh:
  for:
    face: triangles
    # The game winds its triangles clockwise.
    i: '[face.corners[0], face.corners[2], face.corners[1]]'
  position:
    - shown.vertices[i].x * scale.x + origin.x
    - shown.vertices[i].y * scale.y + origin.y
    - shown.vertices[i].z * scale.z + origin.z
  uv:
    # The back of the model is the right half of its skin.
    - '(skin_points[i].x + 0.5) / skin_width + (skin_points[i].is_on_seam != 0 and face.is_front == 0 ? 0.5 : 0)'
    - (skin_points[i].y + 0.5) / skin_height
  texture: skins[skin % num_skins]
  up: z

-files:
  for: {picture: skins}
  name: f"skin {_index}"
  data: picture

types:
  vector:
    seq: [{id: x, type: f4}, {id: y, type: f4}, {id: z, type: f4}]

  skin:
    seq:
      - {id: is_animated, type: s4}
      - {id: num_pictures, type: s4, if: is_animated != 0}
      - {id: times, type: f4, repeat: expr, repeat-expr: num_pictures, if: is_animated != 0}
      - id: pictures
        size: _root.skin_width * _root.skin_height
        repeat: expr
        repeat-expr: 'is_animated != 0 ? num_pictures : 1'
    -picture:
      for: {pixels: pictures}
      data: pixels
      format: index8
      width: _root.skin_width
      palette: {file: '"../gfx/palette.lmp"', format: r8g8b8}

  skin_point:
    seq: [{id: is_on_seam, type: s4}, {id: x, type: s4}, {id: y, type: s4}]

  triangle:
    seq:
      - {id: is_front, type: s4}
      - {id: corners, type: s4, repeat: expr, repeat-expr: 3, -link: '_root.shown.vertices[_]'}

  frame:
    to-string: poses[0].name
    seq:
      - {id: is_animated, type: s4}
      - {id: num_poses, type: s4, if: is_animated != 0}
      - {id: least, type: vertex, if: is_animated != 0}
      - {id: greatest, type: vertex, if: is_animated != 0}
      - {id: times, type: f4, repeat: expr, repeat-expr: num_poses, if: is_animated != 0}
      - {id: poses, type: pose, repeat: expr, repeat-expr: 'is_animated != 0 ? num_poses : 1'}

  pose:
    to-string: name
    seq:
      - {id: least, type: vertex}
      - {id: greatest, type: vertex}
      - {id: name, type: strz, size: 16}
      - {id: vertices, type: vertex, repeat: expr, repeat-expr: _root.num_vertices}

  vertex:
    seq:
      - {id: x, type: u1}
      - {id: y, type: u1}
      - {id: z, type: u1}
      - {id: normal, type: u1, doc: One of 162 directions that the game holds.}

enums:
  timing: {0: in_step, 1: at_random}
