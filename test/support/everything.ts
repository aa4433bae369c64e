/** CI sets this, so that a tool that is missing there fails its tests instead of skipping them. */
export const testsEverything = process.env.SPECMILL_TEST_EVERYTHING === '1';
