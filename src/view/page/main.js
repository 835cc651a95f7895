// Opens the report. The build calls openReport after the last module.
import {readJson} from './blocks.js';
import {openMap} from './map.js';
import {openPlayback} from './playback.js';
import {byId, css, showFailure, showNotice} from './widgets.js';

export async function openReport() {
    try {
        /** @type {ReportFacts} */
        const {version, palette, about} = await readJson('report');
        for (const name of /** @type {const} */ (['paper', 'ink', 'unknown', 'route'])) {
            document.documentElement.style.setProperty(`--${name}`, css(palette[name]));
        }
        document.title = `${about.title || about.kind} · Relief`;
        byId('kind').textContent = `Relief ${version} · ${about.kind}`;
        byId('title').textContent = byId('title').title = about.title || about.kind;
        showNotice('');
        await ('pyramid' in about ? openMap(about, palette) : openPlayback(about, palette));
    } catch (error) {
        showFailure(error);
    }
}
