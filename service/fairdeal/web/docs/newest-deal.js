// A deal's id cannot have an example, so the id of the deal that the reader last made stands in for one.

/**
 * @typedef {object} SwaggerUi
 * @property {{specJson(): {toJS(): {paths: Record<string, object>}}}} specSelectors
 * @property {{changeParam(operation: string[], name: string, place: string, value: string): void}} specActions
 */

/**
 * If this reply made a deal, give its id to every operation that takes one.
 * @param {SwaggerUi} ui
 * @param {{status: number, body?: {id?: string}}} reply
 */
export function fillInNewDeal(ui, reply) {
  const id = reply.body?.id;
  if (reply.status !== 201 || !id) return;
  for (const [path, methods] of Object.entries(ui.specSelectors.specJson().toJS().paths)) {
    if (!path.includes("{id}")) continue;
    for (const method of Object.keys(methods)) ui.specActions.changeParam([path, method], "id", "path", id);
  }
}
