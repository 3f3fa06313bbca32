// Finding the template's elements.

export const byId = (id) => document.getElementById(id);

export function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}
