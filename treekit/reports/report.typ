#let report = json("report.json")
#let (title-size, text-size, type-size, padding, longest-bar) = report.sizes.map(size => size * 1pt)
#let (width, height) = report.sheet.map(size => size * 1pt)
#let (room-across, room-down) = report.room.map(size => size * 1pt)
#let (ink, secondary, faint, accent) = ("#1B2430", "#566070", "#DFE3E8", "#0072B2").map(rgb)

#set document(title: report.title, date: none)
#set page(
  width: width,
  height: height,
  margin: (x: (width - room-across) / 2, y: (height - room-down) / 2),
  footer: context align(center, text(8pt, secondary, counter(page).display("1 / 1", both: true))),
)
#set text(text-size, ink, font: report.fonts, lang: report.language, hyphenate: false)
#show heading: set text(13pt)
#show heading: set block(above: 1.5em, below: 0.8em)
#show title: set text(title-size)

#let listed(part) = {
  let has-bars = part.bars.len() > 0
  let bar(at) = if has-bars { (align(horizon, rect(width: part.bars.at(at) * longest-bar, height: 7pt, fill: accent)),) } else { () }
  set text(type-size)
  set table.cell(breakable: part.has_tall_rows)
  block(breakable: not part.is_whole, table(
    columns: part.widths.map(size => size * 1pt) + if has-bars { (auto,) } else { () },
    align: (x, y) => (if part.sides.at(x, default: "left") == "right" { right } else { left }) + (if y == 0 { bottom } else { top }),
    inset: (x: padding, y: 4.5pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.7pt + secondary } else { 0.4pt + faint }),
    table.header(..part.header.map(strong), ..if has-bars { ([],) } else { () }),
    ..part.rows.enumerate().map(((at, row)) => row + bar(at)).flatten(),
  ))
}

#title(report.heading)
#for section in report.sections {
  heading(section.heading)
  for paragraph in section.paragraphs { block(sticky: section.tables.len() > 0, par(paragraph)) }
  if section.has_figure and report.has_picture { image("figure.pdf", alt: report.description) }
  for part in section.tables { listed(part) }
}
