import { fuzzParsers } from './properties.js';

fuzzParsers(1);
