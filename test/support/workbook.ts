import { strToU8, zipSync } from "fflate";

const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/** An xlsx file with a column `y` of 1 to `rows`. Its library treats a sheet of over half a megabyte differently. */
export function countingWorkbook(rows) {
  const cells = Array.from({ length: rows }, (_, k) => `<row r="${k + 2}"><c r="A${k + 2}"><v>${k + 1}</v></c></row>`);
  const header = '<row r="1"><c r="A1" t="inlineStr"><is><t>y</t></is></c></row>';
  return zipSync({
    "xl/workbook.xml": strToU8(
      `<workbook ${MAIN} xmlns:r="${RELATIONS}"><sheets><sheet name="one" sheetId="1" r:id="a"/></sheets></workbook>`,
    ),
    "xl/_rels/workbook.xml.rels": strToU8(
      `<Relationships><Relationship Id="a" Type="${RELATIONS}/worksheet" Target="sheet1.xml"/></Relationships>`,
    ),
    "xl/sheet1.xml": strToU8(`<worksheet ${MAIN}><sheetData>${header}${cells.join("")}</sheetData></worksheet>`),
  });
}
