import htm from 'htm';
import { h } from 'preact';

/** Builds elements, never markup, so whatever is interpolated is shown as text. */
export const html = htm.bind(h);
