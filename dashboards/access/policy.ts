import { createHash } from 'node:crypto';
import type { RequestHandler } from 'express';

export const POLICY_HEADER = 'Content-Security-Policy';

const STRICT = {
  'default-src': "'none'",
  'script-src': "'self'",
  'style-src': "'self'",
  'img-src': "'self' data:",
  'connect-src': "'self'",
  'form-action': "'self'",
  'base-uri': "'none'",
  'frame-ancestors': "'none'",
};

/** A policy that lets a page load nothing from another host. */
export function writePolicy(exceptions: Record<string, string> = {}): string {
  return Object.entries({ ...STRICT, ...exceptions })
    .map(([directive, sources]) => `${directive} ${sources}`)
    .join('; ');
}

/** The source that allows exactly this inline script or style. */
export function allowInline(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

export const setSafetyHeaders: RequestHandler = (_request, response, next) => {
  response.set({
    [POLICY_HEADER]: writePolicy(),
    'Cache-Control': 'private, no-cache',
    'Cross-Origin-Resource-Policy': 'same-origin',
    // Under no-referrer, a form would be sent with `Origin: null`.
    'Referrer-Policy': 'same-origin',
    'X-Content-Type-Options': 'nosniff',
  });
  next();
};
