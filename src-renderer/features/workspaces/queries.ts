/** What every pane of the workbench is asked about. */
export interface Cut {
  session: string;
  at: number;
}
