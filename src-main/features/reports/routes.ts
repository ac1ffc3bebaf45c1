import { z } from 'zod';
import { procedure } from '../../rpc/procedure';
import { loadReport, ReportInput } from './load';
import { inferReportFormat, writeReportFile } from './report-file';
import { REPORT_FORMATS } from './shared/report';

export const reportRoutes = {
  /** A run of the grid names its result, for `results.get` and `results.file`, and its session. */
  get: procedure
    .input(ReportInput.default({}))
    .handler(async ({ context, input }) => (await loadReport(context.engine, input))[0]),

  /** The text of a file, for a page to offer as a download. */
  render: procedure
    .input(ReportInput.extend({ format: z.enum(REPORT_FORMATS) }))
    .handler(async ({ context, input }) => {
      const [report, runs] = await loadReport(context.engine, input, true);
      const { renderReport } = await import('./render');
      return { ...renderReport(report, runs, input.format), warnings: report.warnings };
    }),

  /** Writes a file on the engine's machine. By default its name tells the format. */
  save: procedure
    .input(
      ReportInput.extend({
        out: z.string().min(1),
        format: z.enum(REPORT_FORMATS).optional(),
        overwrite: z.boolean().optional(),
      }),
    )
    .handler(async ({ context, input }) => {
      const format = input.format ?? inferReportFormat(input.out);
      const [report, runs] = await loadReport(context.engine, input, true);
      const { renderReport } = await import('./render');
      const { text } = renderReport(report, runs, format);
      const file = writeReportFile(input.out, text, { overwrite: input.overwrite, source: input.verdicts });
      return { file, format, report };
    }),
};
