// Small arithmetic, and numbers as people read them.

export const LETHAL_COST = 254, UNKNOWN_COST = 255, HIGHEST_GRADE = 252;

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
    return Math.min(Math.max(value, low), high);
}

/** The largest of 1, 2 and 5 times a power of ten that is at most `most`.
 * @param {number} most */
export function roundStep(most) {
    const power = 10 ** Math.floor(Math.log10(most));
    return power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
}

/** The multiples of `step` from `low` to `high`.
 * @param {number} low @param {number} high @param {number} step */
export function multiples(low, high, step) {
    const first = Math.ceil(low / step);
    return Array.from({length: Math.floor(high / step) - first + 1}, (_, i) => (first + i) * step);
}

/** The least and the greatest finite value.
 * @param {Iterable<number>[]} lists */
export function rangeOf(lists) {
    let low = Infinity, high = -Infinity;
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

/** @param {number} value @param {number} decimals */
export function fixed(value, decimals, unit = '') {
    if (Number.isNaN(value)) return 'unknown';
    const digits = value.toFixed(decimals).replace(/^-(?=[0.]*$)/, '').replace('-', '−');
    return unit === '' || unit === '°' || unit === '%' ? digits + unit : `${digits} ${unit}`;
}

/** With about three digits that matter, and no zeros after them.
 * @param {number} value */
export function brief(value, unit = '') {
    const decimals = value ? clamp(2 - Math.floor(Math.log10(Math.abs(value))), 0, 6) : 0;
    return fixed(value, decimals, unit).replace(/(\.\d*[1-9])0+(?!\d)|\.0+(?!\d)/, '$1');
}

/** @param {number} metres */
export function distanceText(metres) {
    return metres >= 1000 ? brief(metres / 1000, 'km') : brief(metres, 'm');
}

/** @param {number} seconds */
export function durationText(seconds) {
    return seconds < 600 ? fixed(seconds, 1, 's') : brief(seconds / 60, 'min');
}

/** @param {number} x @param {number} y */
export function placeText(x, y) {
    return `x ${fixed(x, 2, 'm')}, y ${fixed(y, 2, 'm')}`;
}

/** @param {number} cost */
export function costText(cost) {
    if (cost === LETHAL_COST) return 'lethal';
    return cost === UNKNOWN_COST ? 'unknown' : fixed(cost, 0);
}
