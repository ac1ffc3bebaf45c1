// A host that a sandbox may reach.
import { z } from 'zod';

export const Host = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^(\*\.(?=.+\.))?[a-z\d_-]+(\.[a-z\d_-]+)*(:\d{1,5})?$/,
    'Expected a host such as api.example.com, *.example.com or example.com:8443',
  );
