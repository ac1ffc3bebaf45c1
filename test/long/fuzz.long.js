import { fuzzParsers } from '../fuzz/properties.js';

fuzzParsers(Number(process.env.CUTPOINT_TEST_EFFORT ?? 100));
