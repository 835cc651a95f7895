// Helpers for arithmetic and for formatting numbers.

export const LETHAL_COST = 254;
export const UNKNOWN_COST = 255;
export const MAX_GRADED_COST = 252;

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
    return Math.min(Math.max(value, low), high);
}

/** The largest of 1, 2 and 5 times a power of ten that does not exceed `limit`.
 * @param {number} limit */
export function roundStep(limit) {
    const power = 10 ** Math.floor(Math.log10(limit));
    if (limit >= 5 * power) return 5 * power;
    if (limit >= 2 * power) return 2 * power;
    return power;
}

/** The multiples of `step` from `low` to `high`.
 * @param {number} low @param {number} high @param {number} step */
export function multiples(low, high, step) {
    const first = Math.ceil(low / step);
    return Array.from({length: Math.floor(high / step) - first + 1}, (_, i) => (first + i) * step);
}

/** The smallest and the largest finite value. Without any, they are Infinity and -Infinity.
 * @param {Iterable<number>[]} lists */
export function rangeOf(lists) {
    let low = Infinity;
    let high = -Infinity;
    for (const list of lists) {
        for (const value of list) {
            if (!Number.isFinite(value)) continue;
            if (value < low) low = value;
            if (value > high) high = value;
        }
    }
    return [low, high];
}

/** The last index from `start` up to `end` whose time is at most `time`, or `start - 1`.
 * @param {ArrayLike<number>} times @param {number} time */
export function indexAt(times, time, start = 0, end = times.length) {
    while (start < end) {
        const middle = (start + end) >>> 1;
        if (times[middle] <= time) start = middle + 1;
        else end = middle;
    }
    return start - 1;
}

/** Formats with a fixed number of decimals. Zero never gets a minus sign.
 * @param {number} value @param {number} decimals */
export function formatFixed(value, decimals, unit = '') {
    if (Number.isNaN(value)) return 'unknown';
    const digits = value.toFixed(decimals).replace(/^-(?=[0.]*$)/, '').replace('-', '−');
    return unit === '' || unit === '°' || unit === '%' ? digits + unit : `${digits} ${unit}`;
}

/** Formats with about three significant digits, and no trailing zeros after the point.
 * @param {number} value */
export function formatShort(value, unit = '') {
    const decimals = value ? clamp(2 - Math.floor(Math.log10(Math.abs(value))), 0, 6) : 0;
    return formatFixed(value, decimals, unit).replace(/(\.\d*[1-9])0+(?!\d)|\.0+(?!\d)/, '$1');
}

/** @param {number} metres */
export function distanceText(metres) {
    return metres >= 1000 ? formatShort(metres / 1000, 'km') : formatShort(metres, 'm');
}

/** @param {number} seconds */
export function durationText(seconds) {
    return seconds < 600 ? formatFixed(seconds, 1, 's') : formatShort(seconds / 60, 'min');
}

/** @param {number} x @param {number} y */
export function positionText(x, y) {
    return `x ${formatFixed(x, 2, 'm')}, y ${formatFixed(y, 2, 'm')}`;
}

/** @param {number} cost */
export function costText(cost) {
    if (cost === LETHAL_COST) return 'lethal';
    return cost === UNKNOWN_COST ? 'unknown' : formatFixed(cost, 0);
}
