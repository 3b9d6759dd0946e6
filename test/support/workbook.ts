import { strToU8, zipSync } from "fflate";

const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/** An xlsx file, from the XML of each sheet's rows, by name, and of the styles. */
export function workbookOf(sheets, styles = "") {
  const each = (write) => Object.entries(sheets).map(([name, rows], k) => write(k + 1, name, rows));
  const listed = each((id, name) => `<sheet name="${name}" sheetId="${id}" r:id="a${id}"/>`).join("");
  const links = each((id) => `<Relationship Id="a${id}" Type="${RELATIONS}/worksheet" Target="sheet${id}.xml"/>`).join(
    "",
  );
  const parts = each((id, _, rows) => [
    `xl/sheet${id}.xml`,
    strToU8(`<worksheet ${MAIN}><sheetData>${rows}</sheetData></worksheet>`),
  ]);
  return zipSync({
    "xl/workbook.xml": strToU8(`<workbook ${MAIN} xmlns:r="${RELATIONS}"><sheets>${listed}</sheets></workbook>`),
    "xl/_rels/workbook.xml.rels": strToU8(
      `<Relationships>${links}<Relationship Id="b" Type="${RELATIONS}/styles" Target="styles.xml"/></Relationships>`,
    ),
    "xl/styles.xml": strToU8(`<styleSheet ${MAIN}>${styles}</styleSheet>`),
    ...Object.fromEntries(parts),
  });
}

export function workbook(rows, styles) {
  return workbookOf({ one: rows }, styles);
}

/** A workbook with a column `y` of 1 to `rows`. */
export function countingWorkbook(rows) {
  const cells = Array.from({ length: rows }, (_, k) => `<row r="${k + 2}"><c r="A${k + 2}"><v>${k + 1}</v></c></row>`);
  return workbook(`<row r="1"><c r="A1" t="inlineStr"><is><t>y</t></is></c></row>${cells.join("")}`);
}
