// Requests to the live view's server. src/view/live/live_site.h lists them.
import {decodeColumns} from './blocks.js';

const STALL_MILLISECONDS = 8000; // without a byte, after which a request is given up and made again
const RETRY_MILLISECONDS = 500;
const HTTP_GONE = 410;

/** @param {number} milliseconds */
export function pause(milliseconds) {
    return new Promise(resolve => setTimeout(resolve, milliseconds));
}

/** Starts afresh, for another map. It never resolves, so that nothing goes on with the old one.
 * @returns {Promise<never>} */
export function reloadPage() {
    location.reload();
    return new Promise(() => {});
}

/** @param {Uint8Array[]} parts */
function joined(parts) {
    const bytes = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
    let at = 0;
    for (const part of parts) {
        bytes.set(part, at);
        at += part.length;
    }
    return bytes;
}

/** A slow answer may take as long as it needs, as long as it keeps coming.
 * @param {string} path */
async function fetchOnce(path) {
    const controller = new AbortController();
    const watch = () => setTimeout(() => controller.abort(), STALL_MILLISECONDS);
    let timer = watch();
    try {
        const response = await fetch(path, {signal: controller.signal});
        if (response.status === HTTP_GONE) return reloadPage();
        if (!response.ok || !response.body) throw new Error(await response.text());
        const reader = response.body.getReader();
        const parts = [];
        for (let part = await reader.read(); !part.done; part = await reader.read()) {
            parts.push(part.value);
            clearTimeout(timer);
            timer = watch();
        }
        return joined(parts);
    } finally {
        clearTimeout(timer);
    }
}

/** Asks until it gets an answer, since a robot's link comes and goes.
 * @param {string} path */
async function fetchPatiently(path) {
    for (;;) {
        const answer = await fetchOnce(path).catch(() => null);
        if (answer) return answer;
        await pause(RETRY_MILLISECONDS);
    }
}

/** @param {string} path */
export async function fetchJson(path) {
    return JSON.parse(new TextDecoder().decode(await fetchPatiently(path)));
}

/** @param {string} path */
export async function fetchColumns(path) {
    return decodeColumns(await fetchPatiently(path));
}
