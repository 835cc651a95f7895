// Reads the blocks of data that src/view/report_page.c writes into the page.

const CODE_NAN = 0, CODE_INFINITY = 1, FIRST_DIFFERENCE = 2;

/** A large page is shown while its end still loads, so a block may be absent or half there.
 * @param {string} name @returns {Promise<string>} */
async function blockText(name) {
    for (;;) {
        const block = document.getElementById(`block-${name}`);
        if (block && block.nextSibling) return block.textContent || '';
        if (document.readyState !== 'loading') throw new Error('the file is cut short');
        await new Promise(resolve => setTimeout(resolve, 100));
    }
}

/** @param {string} name */
export async function readBytes(name) {
    const text = atob(await blockText(name)), packed = new Uint8Array(text.length);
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
    const bytes = await readBytes(name), columns = [];
    let at = 0;
    // Codes reach past 32 bits, where shifts would wrap.
    const nextCode = () => {
        let code = 0, weight = 1;
        for (; bytes[at] > 127; weight *= 128) code += (bytes[at++] - 128) * weight;
        return code + bytes[at++] * weight;
    };
    while (at < bytes.length) {
        const column = new Float64Array(nextCode()), scale = 10 ** nextCode();
        for (let i = 0, scaled = 0; i < column.length; i++) {
            const code = nextCode(), zigzag = code - FIRST_DIFFERENCE;
            if (zigzag >= 0) scaled += zigzag & 1 ? -(zigzag + 1) / 2 : zigzag / 2;
            column[i] = code === CODE_NAN ? NaN : code === CODE_INFINITY ? Infinity : scaled / scale;
        }
        columns.push(column);
    }
    return columns;
}
