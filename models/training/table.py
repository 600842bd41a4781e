"""The models that can be trained."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ...core.settings import lookup

if TYPE_CHECKING:
    from .recipe import Recipe

# name: (module under models/, class)
RECIPES = {
    "undertext": ("compact.recipe", "UndertextRecipe"),
    "mural": ("compact.recipe", "MuralRecipe"),
    "overtext": ("compact.finder_recipe", "FinderRecipe"),
    "edgeconnect": ("edge.recipe", "EdgeConnectRecipe"),
    "colour-gan": ("edge.recipe", "ColourGanRecipe"),
    "mat": ("mat.recipe", "MatRecipe"),
}


def recipe_class(model: str) -> "type[Recipe[Any]]":
    module, name = lookup(RECIPES, model, "model to train")
    return getattr(import_module(f"..{module}", __package__), name)
