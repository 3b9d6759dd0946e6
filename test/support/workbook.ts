import { strToU8, zipSync } from "fflate";

const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/** An xlsx file of one sheet, from the XML of its rows and of its styles. */
export function workbook(rows, styles = "") {
  return zipSync({
    "xl/workbook.xml": strToU8(
      `<workbook ${MAIN} xmlns:r="${RELATIONS}"><sheets><sheet name="one" sheetId="1" r:id="a"/></sheets></workbook>`,
    ),
    "xl/_rels/workbook.xml.rels": strToU8(
      `<Relationships><Relationship Id="a" Type="${RELATIONS}/worksheet" Target="sheet1.xml"/>` +
        `<Relationship Id="b" Type="${RELATIONS}/styles" Target="styles.xml"/></Relationships>`,
    ),
    "xl/styles.xml": strToU8(`<styleSheet ${MAIN}>${styles}</styleSheet>`),
    "xl/sheet1.xml": strToU8(`<worksheet ${MAIN}><sheetData>${rows}</sheetData></worksheet>`),
  });
}

/** A workbook with a column `y` of 1 to `rows`. */
export function countingWorkbook(rows) {
  const cells = Array.from({ length: rows }, (_, k) => `<row r="${k + 2}"><c r="A${k + 2}"><v>${k + 1}</v></c></row>`);
  return workbook(`<row r="1"><c r="A1" t="inlineStr"><is><t>y</t></is></c></row>${cells.join("")}`);
}
