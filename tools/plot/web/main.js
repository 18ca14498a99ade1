// The address chooses the view, so that links to an integrand and the browser's Back button work.

const integrandLinks = [...document.querySelectorAll("#integrand-list a")];

function showView() {
  const index = integrandLinks.findIndex((link) => link.hash === location.hash);
  document.getElementById("overview").hidden = index >= 0;
  document.getElementById("integrand").hidden = index < 0;
  document.querySelector("nav [aria-current]")?.removeAttribute("aria-current");
  const link = integrandLinks[index] ?? document.querySelector("nav > a:not(.brand)");
  link.setAttribute("aria-current", "page");
  if (index >= 0) showIntegrand(index);
  else showOverview();
  return link;
}

function followAddress() {
  showView().scrollIntoView({block: "nearest"});
  const section = document.querySelector("#overview").querySelector(`[id="${CSS.escape(location.hash.slice(1))}"]`);
  if (section instanceof HTMLDetailsElement) section.open = true;
  if (section) section.scrollIntoView();
  else scrollTo(0, 0);
}

addEventListener("hashchange", followAddress);
document.getElementById("target").onchange = showView;
document.getElementById("search").oninput = ({target}) => {
  for (const link of integrandLinks) link.hidden = !link.text.toLowerCase().includes(target.value.toLowerCase());
};
followAddress();
