// What the C writers put in a page's "report" block.

type Colour = number[]; // red, green and blue, from 0 to 255

interface Palette {
    heights: Colour[];
    grades: Colour[];
    series: Colour[];
    paper: Colour;
    ink: Colour;
    unknown: Colour;
    lethal: Colour;
    route: Colour;
}

interface Label {
    name: string;
    meaning: string;
}

// src/view/report_tiles.c
interface PyramidFacts {
    side: number; // cells along a tile
    finest: number; // over 0 if the survey was too large for its own cells
    top: number; // the level that has one tile
    resolution: number;
    origin: number[];
    planes: string[];
}

// src/view/report_map.c
interface MapFacts {
    kind: string;
    title: string;
    pyramid: PyramidFacts;
    extent: number[]; // column, row, width and height, in cells from the pyramid's origin
    known: number;
    lethal: number;
    metres: number;
    limits: {height: number, step: number, slope: number, roughness: number};
    reasons: Label[];
    drops: Label[];
    sensors: string[];
}

// src/view/report_ground.c
interface GroundFacts {
    side: number; // cells along a tile
    resolution: number;
    origin: number[];
}

// src/view/report_playback.c
interface PlaybackFacts {
    kind: string;
    title: string;
    facts: string[][]; // name and value
    names: string[];
    lines: {plot: string, unit: string, name: string}[];
    interval: number; // seconds between the moves that were kept; 0 if all were
    ground: GroundFacts;
}

interface ReportFacts {
    version: string;
    palette: Palette;
    about: MapFacts | PlaybackFacts;
}

// TypeScript 4.8 does not know it yet.
interface Window {
    DecompressionStream: new (format: 'deflate') => TransformStream<Uint8Array, Uint8Array>;
}
