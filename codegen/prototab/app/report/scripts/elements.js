// Makes the page's elements. Text from the data is only ever set as text.

const fromTemplate = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

function add(parent, tag, text = "", className = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  if (className) child.className = className;
  return child;
}

function addButton(parent, text, className, pressed) {
  const button = add(parent, "button", text, className);
  button.onclick = pressed;
  return button;
}

// What a spec or a message sets between backticks is code.
function addProse(parent, text) {
  text.split(/`([^`]+)`/).forEach((piece, at) => (at % 2 ? add(parent, "code", piece) : parent.append(piece)));
}

// Waits for a pause in the typing.
function debounced(act) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(act, 150);
  };
}
