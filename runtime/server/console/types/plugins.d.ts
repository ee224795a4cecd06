/** As much of JSON Schema as the form for a query reads. */
interface ArgumentSchema {
  type?: string | string[];
  description?: string;
  enum?: string[];
  properties?: Record<string, ArgumentSchema>;
  required?: string[];
}
