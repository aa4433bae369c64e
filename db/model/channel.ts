/** Carries the id of a build in which a waiting call may now go out. */
export const CALL_CHANNEL = 'specmill_calls';
