// The time slider, with play and pause.
import {clamp, formatFixed} from './numbers.js';
import {byId, element} from './widgets.js';

const RATES = [0.25, 1, 2, 5, 20, 100, 1000];
const MAX_PLAY_SECONDS = 40; // The initial rate plays the whole run within this time.

export class Clock {
    /** Starts paused at the end, where the whole result shows.
     * @param {number[]} span @param {() => void} onChange */
    constructor([start, end], onChange) {
        this.start = start;
        this.end = end;
        this.time = end;
        this.onChange = onChange;
        this.tick = 0; // the id of the pending animation frame, or 0 while paused
        this.slider = /** @type {HTMLInputElement} */ (byId('time'));
        this.rate = /** @type {HTMLSelectElement} */ (byId('rate'));

        this.rate.append(...RATES.map(rate => element('option', {value: String(rate)}, `×${rate}`)));
        const minRate = Math.max(1, (end - start) / MAX_PLAY_SECONDS);
        this.rate.value = String(RATES.find(rate => rate >= minRate) || Math.max(...RATES));
        Object.assign(this.slider, {min: 0, max: end - start});
        this.slider.oninput = () => this.seek(this.start + this.slider.valueAsNumber);
        byId('play').onclick = () => this.toggle();
        document.addEventListener('keydown', event => {
            const hasOwnUse = event.target instanceof HTMLButtonElement || event.target === this.rate;
            if (event.key !== ' ' || hasOwnUse) return;
            event.preventDefault();
            this.toggle();
        });
        byId('transport').hidden = end === start;
        this.seek(end);
    }

    /** @param {number} time */
    seek(time) {
        // The slider's end may round to just before the last moment.
        this.time = time > this.end - 1e-6 ? this.end : clamp(time, this.start, this.end);
        this.slider.valueAsNumber = this.time - this.start;
        const elapsed = formatFixed(this.time - this.start, 1);
        byId('clock').textContent = `${elapsed} / ${formatFixed(this.end - this.start, 1, 's')}`;
        this.onChange();
    }

    /** @param {number} before the time of the previous animation frame, in milliseconds */
    play(before) {
        this.tick = requestAnimationFrame(now => {
            this.seek(this.time + Number(this.rate.value) * Math.max(0, now - before) / 1000);
            if (this.time < this.end) this.play(now);
            else this.toggle();
        });
    }

    toggle() {
        if (this.tick) {
            cancelAnimationFrame(this.tick);
            this.tick = 0;
        } else {
            if (this.time === this.end) this.seek(this.start);
            this.play(performance.now());
        }
        byId('play').textContent = this.tick ? 'Pause' : 'Play';
    }
}
