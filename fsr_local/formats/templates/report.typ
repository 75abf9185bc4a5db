// The report arrives as data. Nothing in it is evaluated.
#let (paper, labels, words) = json(bytes(sys.inputs.data))
#let accent = rgb("#0b6a70")
#let soft = rgb("#5f6668")
#let fonts = ("Libertinus Serif", "Noto Serif CJK SC", "Noto Sans CJK SC", "Songti SC", "SimSun")
#set document(title: paper.title, date: datetime.today())
#set page(paper: "a4", margin: (x: 24mm, y: 24mm), numbering: "1")
#set text(font: fonts, size: 11pt, lang: paper.language)
#set par(justify: true, leading: 0.68em, spacing: 1.1em)
#set list(spacing: 0.9em)
#show heading: set block(above: 1.7em, below: 0.85em)
#show heading: set text(size: 13.5pt)
#show heading: set par(justify: false)
#let listed = paper.references.map(reference => reference.number)

#let sentence(it) = {
  if it.problem != "" {
    it.text
    text(fill: rgb("#b3261e"), size: 0.8em, " (" + words.unproven + ")")
  } else if it.kind == "quotation" { text(fill: rgb("#6b4a1c"), it.text) }
  else if it.kind == "conclusion" { text(fill: accent, style: "italic", it.text) }
  else { it.text }
  if it.marks.len() > 0 { sym.space.nobreak.narrow }
  for mark in it.marks {
    let shown = text(fill: accent, size: 0.8em, "[" + str(mark) + "]")
    if mark in listed { link(label("ref-" + str(mark)), shown) } else { shown }
  }
}
#let cell(it) = it.map(sentence).join(" ", default: "–")

#let blocks(part) = for each in part.blocks {
  if each.kind == "paragraph" { par(cell(each.rows.first().first())) }
  else if each.kind == "list" { list(tight: false, ..each.rows.map(row => cell(row.first()))) }
  else {
    set par(justify: false)
    set text(size: 10pt)
    table(
      columns: (auto, ..(1fr,) * (each.rows.first().len() - 1)),
      stroke: (x: none, y: 0.5pt + luma(200)),
      inset: (y: 7pt),
      table.header(..each.rows.first().map(it => if it.len() > 0 and it.first().text != "" { strong(cell(it)) } else { [] })),
      ..each.rows.slice(1).map(row => (strong(cell(row.first())), ..row.slice(1).map(cell))).flatten(),
    )
  }
}

#block(below: 1.1em, par(justify: false, leading: 0.55em, text(size: 21pt, weight: "bold", hyphenate: false, paper.title)))
#text(size: 9pt, (words.finding, text(fill: rgb("#6b4a1c"), "“" + words.quotation + "”"), text(fill: accent, style: "italic", words.conclusion)).join(h(1.2em)))

#for part in paper.parts {
  let body = {
    if part.heading != "" { heading(part.heading) }
    blocks(part)
  }
  if part.role == "takeaways" { block(fill: rgb("#eef3f2"), inset: 13pt, radius: 4pt, width: 100%, body) } else { body }
}

#heading(labels.references)
#set text(size: 9.5pt)
#set par(justify: false, leading: 0.5em)
#grid(columns: (auto, 1fr), column-gutter: 0.7em, row-gutter: 0.85em, ..paper.references.map(it => (
  [#text(fill: accent, "[" + str(it.number) + "]")#label("ref-" + str(it.number))],
  {
    it.label
    linebreak()
    text(fill: soft, if it.location.starts-with(regex("https?://")) { link(it.location) } else { it.location })
  },
)).flatten())
