// The Parquet and Arrow libraries trust the counts in a file, so one damaged byte can make them loop or fill memory.
// Each mend is applied as the library is bundled. The build fails if a new release has moved the line: see then whether
// the tests of damaged files still need it.
import { readFile } from "node:fs/promises";

/** By file: a line of the library, and what takes its place. `$&` is the line itself. */
const MENDS = {
  "hyparquet/src/encoding.js": [
    ["readRle(reader, count, width,", "readRle(reader, Math.min(count, output.length - seen), width,"],
    ["while (count) {", "while (count > 0 && (bitWidth || seen < output.length)) {"],
  ],
  "hyparquet/src/thrift.js": [
    ["export function readVarInt(reader) {", "$& if (!(reader.offset >= 0)) throw new Error('a page has no size');"],
  ],
  "hyparquet/src/column.js": [
    [
      "// read compressed_page_size bytes",
      `const counts = header.data_page_header ?? header.data_page_header_v2 ?? header.dictionary_page_header
      const most = header.dictionary_page_header ? 8 * header.uncompressed_page_size : columnDecoder.num_values
      if (!(counts?.num_values <= most && header.compressed_page_size >= 0 && !(counts.num_nulls < 0))) {
        throw new Error('a page has impossible sizes')
      }`,
    ],
  ],
  "lz4js/lz4.js": [
    [
      "compSize = util.readU32(src, sIndex);",
      "$& if ((compSize & ~bsUncompressed) > src.length) throw new Error('a block is too long');",
    ],
  ],
  "@uwdata/flechette/src/util/read.js": [
    [
      "const base = offset + readInt32(buf, offset);",
      "$& if (base + readInt32(buf, base) * stride > buf.length) throw new Error('a list overruns the file');",
    ],
  ],
  "@uwdata/flechette/src/decode/table-from-ipc.js": [
    ["buffer: (ArrayType) => {", "$& if (!regions[bufferIndex + 1]) throw new Error('a buffer is missing');"],
    [
      "const ctx = context(records[i]);",
      "$& if (records[i].nodes[0]?.length !== ctx.length) throw new Error('its lengths disagree');",
    ],
    [
      "const batch = visit(type, context({ ...dictData, body }));",
      "$& if (batch.length !== dictData.length) throw new Error('its lengths disagree');",
    ],
  ],
  // In a file, unlike a stream, a dictionary may follow the rows that use it. Polars writes them so.
  "@uwdata/flechette/src/decode/decode-ipc.js": [["dicts.filter(d => d.offset < rec.offset).length", "dicts.length"]],
  "@uwdata/flechette/src/decode/message.js": [
    ["if (metadataLength === 0) return null;", "$& if (metadataLength < 0) throw new Error('a length is negative');"],
  ],
};

export const mendLibraries = {
  name: "mend-libraries",
  setup({ onLoad }) {
    for (const [file, mends] of Object.entries(MENDS)) {
      onLoad({ filter: new RegExp(`${file.replaceAll("/", String.raw`[\\/]`)}$`) }, async ({ path }) => {
        let contents = await readFile(path, "utf8");
        for (const [line, mended] of mends) {
          if (!contents.includes(line)) throw new Error(`${file} does not have the line: ${line}`);
          contents = contents.replaceAll(line, mended);
        }
        return { contents };
      });
    }
  },
};
