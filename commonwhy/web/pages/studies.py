"""Studies: make, run, share and import them."""

import gradio as gr

from commonwhy.web.panels.importing import lay_out_import
from commonwhy.web.panels.links import lay_out_guest_links
from commonwhy.web.panels.manage import ManagePanel
from commonwhy.web.panels.new_study import NewStudyPanel
from commonwhy.web.server.site import Site


def lay_out(site: Site, blocks: gr.Blocks) -> None:
    with gr.Tab("Manage") as manage_tab:
        manage = ManagePanel(site)
    with gr.Tab("New study", elem_id="new-study") as new_tab:
        NewStudyPanel(site).attach(new_tab, manage.selector.picker)
    with gr.Tab("Import"):
        lay_out_import(site)
    with gr.Tab("Guest links") as guest_tab:
        lay_out_guest_links(site, guest_tab)
    manage.attach(blocks, manage_tab)
