// Reads the blocks of data that src/view/report_page.c writes into the page.

// src/view/report_page.c describes these codes.
const CODE_NAN = 0;
const CODE_INFINITY = 1;
const FIRST_DIFFERENCE = 2;
const POLL_MILLISECONDS = 100;

/** Waits for a block. A large page is shown while it is still loading, so a block may be missing or incomplete.
 * @param {string} name @returns {Promise<string>} */
async function blockText(name) {
    for (;;) {
        const block = document.getElementById(`block-${name}`);
        if (block && block.nextSibling) return block.textContent || '';
        if (document.readyState !== 'loading') throw new Error('the file is cut short');
        await new Promise(resolve => setTimeout(resolve, POLL_MILLISECONDS));
    }
}

/** @param {string} name */
export async function readBytes(name) {
    const text = atob(await blockText(name));
    const packed = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
    const source = new ReadableStream({
        start(stream) {
            stream.enqueue(packed);
            stream.close();
        },
    });
    const inflated = source.pipeThrough(new window.DecompressionStream('deflate'));
    return new Uint8Array(await new Response(inflated).arrayBuffer());
}

/** @param {string} name */
export async function readJson(name) {
    return JSON.parse(new TextDecoder().decode(await readBytes(name)));
}

/** @param {string} name */
export async function readColumns(name) {
    return decodeColumns(await readBytes(name));
}

/** @param {Uint8Array} bytes */
export function decodeColumns(bytes) {
    const columns = [];
    let at = 0;
    // Codes can exceed 32 bits, where JavaScript's shifts would wrap. So this multiplies.
    const nextCode = () => {
        let code = 0;
        let weight = 1;
        while (bytes[at] > 127) {
            code += (bytes[at++] - 128) * weight;
            weight *= 128;
        }
        return code + bytes[at++] * weight;
    };
    while (at < bytes.length) {
        const column = new Float64Array(nextCode());
        const scale = 10 ** nextCode();
        let scaled = 0;
        for (let i = 0; i < column.length; i++) {
            const code = nextCode();
            if (code === CODE_NAN) {
                column[i] = NaN;
            } else if (code === CODE_INFINITY) {
                column[i] = Infinity;
            } else {
                const zigzag = code - FIRST_DIFFERENCE;
                scaled += zigzag & 1 ? -(zigzag + 1) / 2 : zigzag / 2;
                column[i] = scaled / scale;
            }
        }
        columns.push(column);
    }
    return columns;
}
