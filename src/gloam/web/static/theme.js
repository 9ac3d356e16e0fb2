// Runs before the page is drawn, so that a light theme never flashes dark.
if (localStorage.getItem("theme") === "light") document.documentElement.dataset.theme = "light";
