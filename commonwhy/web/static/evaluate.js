// Keep the study and the name in the address, so that a reload goes on at the same item.
element.addEventListener("form-opened", ({ detail }) => history.replaceState(null, "", `?${new URLSearchParams(detail)}`));
element.addEventListener("form-left", ({ detail }) => location.replace(`?${new URLSearchParams(detail)}`));
